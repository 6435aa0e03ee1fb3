//! Every function of the crate, public or not: where it is, what it mentions, and what it may do to the world.

use std::collections::{BTreeSet, HashMap};
use std::ops::RangeInclusive;
use std::path::PathBuf;

use proc_macro2::{Spacing, TokenStream, TokenTree};
use quote::ToTokens;
use syn::spanned::Spanned;

use super::lower::Scope;
use super::names::{Meaning, flatten};

/// Made-up arguments must not reach these. A bare name may come from a glob.
const OUTSIDE: [(&str, &str); 3] = [
    ("files", "std::fs File OpenOptions tokio::fs async_std::fs fs_err tempfile walkdir"),
    (
        "the network",
        "std::net::TcpStream std::net::TcpListener std::net::UdpSocket std::net::ToSocketAddrs std::os::unix::net \
         TcpStream TcpListener UdpSocket .::to_socket_addrs tokio::net async_std::net mio socket2 reqwest ureq hyper curl postgres redis rusqlite sqlx diesel",
    ),
    ("processes or the system", "std::process::Command Command tokio::process libc nix rustix windows_sys winapi"),
];

/// Methods of `Path` that ask the file system.
const FILE_METHODS: [&str; 6] = ["read_dir", "read_link", "is_file", "is_dir", "exists", "metadata"];

/// What these give stays the same during a search, and not after it.
const SURROUNDINGS: &str = "SystemTime::now Utc::now Local::now now_utc UNIX_EPOCH::elapsed env::var env::args current_dir \
                            available_parallelism CARGO_PKG_VERSION CARGO_MANIFEST_DIR";

#[derive(Clone)]
pub struct Body {
    /// With its type or trait.
    pub name: String,
    pub file: PathBuf,
    pub lines: RangeInclusive<usize>,
    /// Without its attributes and comments.
    pub tokens: TokenStream,
    /// Each path in it. A method has `.` for a first segment.
    pub mentions: BTreeSet<Vec<String>>,
    /// What it or a function that it may call uses, outside the process.
    pub outside: Option<&'static str>,
    /// It reads the date or the environment.
    pub reads_surroundings: bool,
    /// It implements a trait of another crate, so it may be called without being named.
    pub is_implicit: bool,
}

fn collect(tokens: TokenStream, paths: &mut BTreeSet<Vec<String>>) {
    let (mut path, mut is_joined) = (Vec::new(), false);
    let mut tokens = tokens.into_iter();
    while let Some(token) = tokens.next() {
        match token {
            TokenTree::Ident(word) if word == "use" => {
                let is_inside = |token: &TokenTree| !matches!(token, TokenTree::Punct(end) if end.as_char() == ';');
                let tree = syn::parse2(tokens.by_ref().take_while(is_inside).collect());
                paths.extend(tree.iter().flat_map(|tree| flatten(tree, &[])).map(|(path, _)| path));
            }
            TokenTree::Ident(word) if std::mem::take(&mut is_joined) => path.push(word.to_string()),
            TokenTree::Ident(word) => drop(paths.insert(std::mem::replace(&mut path, vec![word.to_string()]))),
            TokenTree::Punct(mark) if mark.as_char() == ':' && (is_joined || mark.spacing() == Spacing::Joint) => {
                is_joined = true
            }
            other => {
                is_joined = matches!(&other, TokenTree::Punct(mark) if mark.as_char() == '.');
                paths.insert(std::mem::replace(&mut path, Vec::from_iter(is_joined.then(|| ".".to_owned()))));
                if let TokenTree::Group(group) = other {
                    collect(group.stream(), paths);
                }
            }
        }
    }
    paths.insert(path);
    paths.remove(&Vec::new());
}

pub fn mentions(tokens: TokenStream) -> BTreeSet<Vec<String>> {
    let mut paths = BTreeSet::new();
    collect(tokens, &mut paths);
    paths
}

impl Body {
    pub fn new(name: String, file: PathBuf, signature: &syn::Signature, block: &syn::Block, scope: &Scope) -> Self {
        let tokens: TokenStream = [signature.to_token_stream(), block.to_token_stream()].into_iter().collect();
        let mentions = mentions(tokens.clone());
        let foreign: Vec<_> = mentions
            .iter()
            .flat_map(|path| scope.names.resolve(scope.module, path))
            .filter_map(|meaning| if let Meaning::Foreign(path) = meaning { Some(path) } else { None })
            .filter(|path| path.len() > 1)
            .map(|path| path.join("::") + "::")
            .collect();
        let uses = |prefix: &str| {
            foreign.iter().any(|path| path.strip_prefix(prefix).is_some_and(|rest| rest.starts_with("::")))
        };
        let outside = OUTSIDE.iter().find(|(_, prefixes)| prefixes.split(' ').any(uses)).map(|&(what, _)| what);
        let has_path = mentions.iter().flatten().any(|word| word == "Path" || word == "PathBuf");
        let asks_files = has_path && FILE_METHODS.iter().any(|method| uses(&format!(".::{method}")));
        let flat = block.to_token_stream().to_string().replace(' ', "").replace('.', "::");
        Self {
            lines: signature.span().start().line..=block.span().end().line,
            outside: outside.or(asks_files.then_some(OUTSIDE[0].0)),
            reads_surroundings: SURROUNDINGS.split(' ').any(|call| flat.contains(call)),
            is_implicit: false,
            name,
            file,
            tokens,
            mentions,
        }
    }

    fn owner_and_name(&self) -> (Option<&str>, &str) {
        self.name.rsplit_once("::").map_or((None, &self.name), |(owner, name)| (Some(owner), name))
    }
}

/// For each function, those that may call it, going by names alone.
pub fn callers(bodies: &[Body]) -> Vec<Vec<usize>> {
    let mut by_name: HashMap<&str, Vec<usize>> = HashMap::new();
    for (place, body) in bodies.iter().enumerate() {
        by_name.entry(body.owner_and_name().1).or_default().push(place);
    }
    let mut callers = vec![Vec::new(); bodies.len()];
    for (caller, body) in bodies.iter().enumerate() {
        for path in &body.mentions {
            let (name, before) = (&path[path.len() - 1], path.len().checked_sub(2).map(|place| path[place].as_str()));
            for &callee in by_name.get(name.as_str()).into_iter().flatten() {
                let may_be_meant = match (bodies[callee].owner_and_name().0, before) {
                    (None, before) => before.is_none_or(|before| before.starts_with(char::is_lowercase)),
                    (Some(_), None) => false,
                    (Some(owner), Some("Self")) => body.owner_and_name().0 == Some(owner),
                    (Some(owner), Some(before)) => before == "." || before == owner || before.len() == 1,
                };
                callers[callee].extend(may_be_meant.then_some(caller));
            }
        }
    }
    callers
}

/// The functions given, and all that may lead to one.
pub fn leading_to(callers: &[Vec<usize>], targets: impl IntoIterator<Item = usize>) -> BTreeSet<usize> {
    let (mut waiting, mut found) = (Vec::from_iter(targets), BTreeSet::new());
    while let Some(next) = waiting.pop() {
        if found.insert(next) {
            waiting.extend(&callers[next]);
        }
    }
    found
}
