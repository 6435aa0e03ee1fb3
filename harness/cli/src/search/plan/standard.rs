//! The ways to build a value of a type of the language or its standard library.

use super::{Kind, Operation};
use crate::search::api::hole;
use crate::search::api::ty::{Ty, list, tuple};

const LONGEST_ARRAY: usize = 32;

pub fn makers(ty: &Ty) -> Vec<Operation> {
    let plain = |template: &str, inputs: &[Ty]| Operation::new(template, inputs.to_vec(), Kind::Plain);
    let inferred = |template: &str, inputs: &[Ty]| Operation::new(template, inputs.to_vec(), Kind::Inferred);
    let (parts, prefix, seconds) = (ty.parts(), ty.as_prefix(), Ty::Integer("u64"));
    // The owner of what a reference points to.
    let owner = |referent: &Ty| match referent {
        Ty::Slice(item) => item.clone().vec(),
        Ty::Standard("str", _) => Ty::STRING,
        other => other.clone(),
    };
    match ty {
        _ if !ty.is_nameable() => Vec::new(),
        Ty::Bool => vec![plain("false", &[]), plain("true", &[])],
        Ty::Ref(path) if matches!(**path, Ty::Standard("std::path::Path", _)) => {
            vec![plain("std::path::Path::new(@0)", &[Ty::Text])]
        }
        Ty::Ref(referent) => vec![Operation::new("&@0", vec![owner(referent)], Kind::Borrow)],
        Ty::Mut(referent) => vec![Operation::new("&mut @0", vec![owner(referent)], Kind::MutableBorrow)],
        Ty::Tuple(_) => vec![inferred(&tuple((0..parts.len()).map(hole)), parts)],
        &Ty::Array(ref item, length @ ..=LONGEST_ARRAY) => {
            vec![inferred(&format!("[{}]", list((0..length).map(hole))), &vec![(**item).clone(); length])]
        }
        Ty::Array(_, length) => vec![inferred(&format!("[@0; {length}]"), parts)],
        Ty::Function(inputs, output) => closures(inputs, output).iter().map(|closure| plain(closure, &[])).collect(),
        &Ty::Standard(path, _) => match (path.rsplit("::").next().unwrap_or(path), parts) {
            ("String" | "PathBuf", _) => vec![plain(&format!("{path}::from(@0)"), &[Ty::Text])],
            ("Chars", _) => vec![plain("@0.chars()", &[Ty::Text])],
            ("Option", [some]) => vec![inferred(&format!("None::<{some}>"), &[]), inferred("Some(@0)", parts)],
            ("Result", [ok, error]) => {
                vec![
                    inferred(&format!("Ok::<{ok}, {error}>(@0)"), &parts[..1]),
                    inferred(&format!("Err::<{ok}, {error}>(@0)"), &parts[1..]),
                ]
            }
            ("Box" | "Rc" | "Arc" | "Cow", [inner]) if owner(inner) != *inner => {
                vec![plain(&format!("{prefix}::from(@0)"), &[owner(inner)])]
            }
            ("Box" | "Rc" | "Arc", _) => vec![inferred(&format!("{path}::new(@0)"), parts)],
            ("Ordering", _) => ["Less", "Equal", "Greater"].map(|name| plain(&format!("{path}::{name}"), &[])).into(),
            ("Duration", _) => vec![
                plain("std::time::Duration::from_secs(@0)", std::slice::from_ref(&seconds)),
                plain("std::time::Duration::new(@0, @1)", &[seconds, Ty::Integer("u32")]),
            ],
            ("SystemTime", _) => ["+", "-"]
                .map(|sign| {
                    plain(
                        &format!("std::time::UNIX_EPOCH {sign} @0"),
                        &[Ty::Standard("std::time::Duration", Vec::new())],
                    )
                })
                .into(),
            ("Range", [end]) => vec![inferred("@0..@1", &[end.clone(), end.clone()])],
            ("RangeInclusive", [end]) => vec![inferred("@0..=@1", &[end.clone(), end.clone()])],
            ("IntoIter", [item]) => vec![inferred("@0.into_iter()", &[item.clone().vec()])],
            ("VecDeque" | "BTreeSet" | "HashSet" | "BTreeMap" | "HashMap", _) => {
                let item = if let [item] = parts { item.clone() } else { Ty::Tuple(parts.to_vec()) };
                vec![Operation::new(format!("{prefix}::from_iter(@0)"), vec![item.vec()], Kind::Generic)]
            }
            ("Ipv4Addr", _) => vec![plain("std::net::Ipv4Addr::new(@0, @1, @2, @3)", &vec![Ty::BYTE; 4])],
            ("Ipv6Addr" | "IpAddr", _) => vec![plain(&format!("@0.parse::<{path}>().unwrap()"), &[Ty::Text])],
            (name, _) => {
                let integer = name.strip_prefix("NonZero").and_then(|integer| Ty::primitive(&integer.to_lowercase()));
                integer.map(|integer| plain(&format!("{path}::new(@0).unwrap()"), &[integer])).into_iter().collect()
            }
        },
        _ => Vec::new(),
    }
}

fn closures(inputs: &[Ty], output: &Ty) -> Vec<String> {
    let ignoring = |body: &str| format!("|{}| {body}", list(inputs.iter().map(|_| "_")));
    let stars = |ty: &Ty| "*".repeat(ty.depth() - ty.referent().depth());
    let constants = match output {
        Ty::Bool => vec![ignoring("true"), ignoring("false")],
        Ty::Integer(name) | Ty::Float(name) => vec![ignoring(&format!("1{name}"))],
        _ if *output == Ty::UNIT => vec![ignoring("()")],
        _ => Vec::new(),
    };
    let dependent = match (inputs, output) {
        ([one], Ty::Bool) if matches!(one.referent(), Ty::Integer(_)) => Some(format!("|n| {}n % 2 == 0", stars(one))),
        ([one], Ty::Bool) if *one == Ty::Char => Some("|c| c.is_alphabetic()".into()),
        ([one], Ty::Integer(_)) if one.referent() == output => Some(format!("|n| {}n / 2", stars(one))),
        ([one], _) if one == output => Some("|value| value".into()),
        ([one, other], Ty::Bool) if one == other => Some("|a, b| a < b".into()),
        ([one, other], Ty::Standard("std::cmp::Ordering", _)) if one == other => Some("|a, b| Ord::cmp(&a, &b)".into()),
        ([one, other], Ty::Integer(_)) if one == output && other == output => Some("|a, b| a ^ b".into()),
        _ => None,
    };
    constants.into_iter().chain(dependent).collect()
}
