//! Asks a model for tests, and takes what can be used of its reply.

use anyhow::{Result, anyhow, ensure};
use mutandis_harness::__private::{interrupt, text::printable};
use proc_macro2::{TokenStream, TokenTree};
use syn::spanned::Spanned;
use syn::{Item, ItemFn};

use super::api::ty::CRATE;
use super::api::{Api, mentions};
use super::spell::{fill, snake_case};
use super::test::Test;
use super::vet;
use crate::model::Model;

const SYSTEM: &str = "You write short Rust integration tests. Reply with one ```rust block that holds `#[test]` functions, and \
                      the `use` lines that they need. Call only the crate's public interface. Use no other crate, no file, \
                      network, process, environment variable, clock or randomness, no `unsafe` and no macros of your own.";

const MOST_TESTS: usize = 12;
const MOST_CALLS: usize = 40;

/// In bytes, of one part of a prompt.
const LONGEST_PART: usize = 12_000;

/// For a prompt.
pub fn fenced(language: &str, text: &str) -> String {
    let end = (0..=LONGEST_PART.min(text.len())).rfind(|&end| text.is_char_boundary(end)).unwrap_or(0);
    format!("````{language}\n{}{}\n````", text[..end].trim_end(), if end < text.len() { "\n(cut short)" } else { "" })
}

/// Asks twice at most: the second time, with what was wrong with the first reply. `None`, with a note, if that fails.
pub fn ask<T>(model: &Model, system: &str, prompt: &str, read: impl Fn(&str) -> Result<T>) -> Option<T> {
    if model.keeps_failing() || interrupt::is_requested() {
        return None;
    }
    let attempt = |prompt: &str| model.ask(system, prompt).map(|reply| read(&reply));
    let answer = attempt(prompt).and_then(|first| {
        let again = |fault| {
            attempt(&format!("{prompt}\n\nYour last reply could not be used: {fault}. Reply in the form asked for."))
        };
        first.or_else(|fault| {
            again(fault)?.map_err(|fault| anyhow!("model `{}`: the reply could not be used: {fault}", model.name()))
        })
    });
    answer.inspect_err(|error| eprintln!("warning: {}", printable(&format!("{error:#}")))).ok()
}

pub struct Writer<'a> {
    pub model: &'a Model,
    pub api: &'a Api,
    /// The crate's name.
    pub library: &'a str,
}

impl Writer<'_> {
    /// `targets` are the bodies that the `task` is about. The tests are vetted, and have not been run.
    pub fn tests(&self, task: &str, targets: impl IntoIterator<Item = usize>) -> Vec<Test> {
        let leading = self.api.leading_to(targets);
        let mut calls: Vec<_> = self.api.calls.iter().collect();
        calls.sort_by_key(|call| !call.body.is_some_and(|body| leading.contains(&body)));
        let signature = |call: &&super::api::Call| {
            let inputs: Vec<_> = call.inputs.iter().map(|ty| format!("«{ty}»")).collect();
            format!("{} -> {}\n", fill(&call.template, &inputs), call.output)
                .replace(CRATE, &format!("{}::", self.library))
        };
        let interface = fenced("", &calls.iter().take(MOST_CALLS).map(signature).collect::<String>());
        let prompt = format!(
            "The crate is `{}`. Some of its public calls, with the type of each argument in «»:\n{interface}\n\n{task}",
            self.library
        );
        let mut tests = ask(self.model, SYSTEM, &prompt, |reply| self.read(reply)).unwrap_or_default();
        tests.iter_mut().for_each(|test| test.remarks.push(format!("Written by the model `{}`.", self.model.name())));
        tests
    }

    fn read(&self, reply: &str) -> Result<Vec<Test>> {
        let fenced =
            reply.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').map_or("", |(_, code)| code));
        let blocks: Vec<_> = if reply.contains("```") { fenced.collect() } else { vec![reply] };
        let items: Vec<_> = blocks.into_iter().flat_map(items).collect();
        let is_test = |function: &ItemFn| function.attrs.iter().any(|attribute| attribute.path().is_ident("test"));
        let is_shared =
            |item: &&Item| !matches!(item, Item::Fn(function) if is_test(function) || function.sig.ident == "main");
        let shared: Vec<_> = items.iter().filter(is_shared).collect();
        let functions =
            items.iter().filter_map(|item| if let Item::Fn(function) = item { Some(function) } else { None });
        let (mut tests, mut faults) = (Vec::new(), Vec::new());
        for function in functions.filter(|function| is_test(function)).take(MOST_TESTS) {
            match self.test(function, &shared) {
                Ok(test) => tests.push(test),
                Err(fault) => faults.push(format!("`{}` was refused: {fault}", function.sig.ident)),
            }
        }
        ensure!(!tests.is_empty(), "{}", faults.pop().unwrap_or("it holds no `#[test]` function that parses".into()));
        faults.iter().for_each(|fault| eprintln!("note: {}", printable(fault)));
        Ok(tests)
    }

    /// The function, with the imports and helpers that it uses inside it, so that it stands alone.
    fn test(&self, function: &ItemFn, shared: &[&Item]) -> Result<Test> {
        let source = |node: &dyn Spanned| node.span().source_text().unwrap_or_default();
        let body = source(&function.block);
        let words = |code: &str| mentions(code.parse().unwrap_or_default()).into_iter().flatten().collect::<Vec<_>>();
        let mut opening = String::new();
        for item in shared.iter().rev() {
            let (code, used) = (source(item), words(&format!("{opening}{body}")));
            let is_needed = match item {
                Item::Use(_) => {
                    code.contains('*') || words(&code).iter().any(|word| word != self.library && used.contains(word))
                }
                Item::Fn(helper) => used.contains(&helper.sig.ident.to_string()),
                _ => true,
            };
            let code = ["use super::", "use crate::"]
                .iter()
                .fold(code, |code, inside| code.replace(inside, &format!("use {}::", self.library)));
            opening.insert_str(0, &if is_needed { format!("\n    {code}") } else { String::new() });
        }
        if !words(&format!("{opening}{body}")).iter().any(|word| word == self.library) {
            opening.insert_str(0, &format!("\n    use {}::*;", self.library));
        }
        ensure!(function.sig.inputs.is_empty() && function.sig.asyncness.is_none(), "it is no plain test");
        let output = if let syn::ReturnType::Type(_, ty) = &function.sig.output {
            format!(" -> {}", source(ty))
        } else {
            String::new()
        };
        let panics = function.attrs.iter().any(|attribute| attribute.path().is_ident("should_panic"));
        let name =
            Some(snake_case(&function.sig.ident.to_string())).filter(|name| syn::parse_str::<syn::Ident>(name).is_ok());
        let rest = format!("(){output} {{{opening}{}", body.strip_prefix('{').unwrap_or("}")).replace("\r\n", "\n");
        let test = Test::new(
            name.as_deref().unwrap_or("from_model"),
            if panics { "#[test]\n#[should_panic]\n" } else { "#[test]\n" },
            &rest,
        );
        let code = test.code();
        ensure!(printable(&code) == code, "it holds control characters");
        vet(code.parse().map_err(|_| anyhow!("it does not parse"))?)?;
        let mut bodies =
            self.api.bodies.iter().filter_map(|body| Some((body.name.rsplit("::").next()?, body.outside?)));
        let used = words(&code);
        match bodies.find(|(name, _)| {
            used.iter().any(|word| word == name) && !self.api.calls.iter().any(|call| call.name.ends_with(name))
        }) {
            Some((name, what)) => Err(anyhow!("it calls `{name}`, which may use {what}")),
            None => Ok(test),
        }
    }
}

/// Those of a block of code, and of its modules. A reply that was cut short keeps the items that are whole.
fn items(code: &str) -> Vec<Item> {
    let ends = code.rmatch_indices("\n}").map(|(at, _)| at + 2).take(3);
    let parse = |end: usize| {
        let tokens: TokenStream = code[..end].parse().ok()?;
        (depth(tokens.clone()) < 100 && end < 1 << 16).then(|| syn::parse2::<syn::File>(tokens).ok())?
    };
    fn flatten(item: Item) -> Vec<Item> {
        match item {
            Item::Mod(module) => module.content.into_iter().flat_map(|(_, items)| items).flat_map(flatten).collect(),
            Item::ExternCrate(_) => Vec::new(),
            other => vec![other],
        }
    }
    [code.len()]
        .into_iter()
        .chain(ends)
        .find_map(parse)
        .into_iter()
        .flat_map(|file| file.items)
        .flat_map(flatten)
        .collect()
}

fn depth(tokens: TokenStream) -> usize {
    tokens
        .into_iter()
        .map(|token| if let TokenTree::Group(group) = token { 1 + depth(group.stream()) } else { 0 })
        .max()
        .unwrap_or(0)
}
