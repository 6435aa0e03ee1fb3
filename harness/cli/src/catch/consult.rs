//! The two ways to have a model write tests for a change.

use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, ensure};
use mutandis_harness::__private::relative;
use mutandis_harness::__private::text::printable;
use serde_json::Value;

use super::assess::{Candidate, Finder, brief};
use super::change::Change;
use super::version::{Touched, Version};
use crate::init::Changes;
use crate::model::Model;
use crate::search::ask::{Writer, ask, fenced};
use crate::search::bench::{Library, Slot, Unbuilt};
use crate::search::exam::{Exam, Grade};
use crate::search::test::Test;
use crate::search::vet;
use crate::text;

const ANALYST: &str = r#"You review a change to a Rust crate. Say what its author means it to do, and list the ways in which an attempt at that could go wrong. For each risk, give a small edit to the code as it was before the change that puts that fault in. `original` is text that stands exactly once in that file. Reply with JSON alone:
{"intent": "...", "risks": [{"risk": "...", "file": "src/lib.rs", "original": "...", "replacement": "..."}]}"#;

const MOST_RISKS: usize = 6;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Workflow {
    /// Ask for tests that separate the two versions
    Direct,
    /// Ask for the change's intent, its risks and a mutant for each, then for tests that kill those
    Intent,
}

struct Risk {
    description: String,
    file: String,
    original: String,
    replacement: String,
}

pub fn describe(change: &Change) -> String {
    let messages = if change.messages.is_empty() { "(none)".into() } else { change.messages.join("\n\n") };
    format!("The change's message:\n{}\n\nIts diff:\n{}", fenced("", &messages), fenced("diff", &change.diff))
}

pub struct Consultation<'a> {
    pub model: &'a Model,
    pub before: &'a Version<'a>,
    pub touched: &'a Touched,
    pub change: &'a Change,
}

impl Consultation<'_> {
    pub fn candidates(&self, workflow: Workflow) -> Result<Vec<Candidate>> {
        eprintln!("mutandis: asking `{}`", self.model.name());
        if let Workflow::Direct = workflow {
            let task = format!(
                "{}\n\nWrite tests that pass on the code before this change, and fail after it.",
                describe(self.change)
            );
            return Ok(self.tests(&task).into_iter().map(|test| self.candidate(test, None)).collect());
        }
        let Some((intent, risks)) = ask(self.model, ANALYST, &describe(self.change), analysis) else {
            return Ok(Vec::new());
        };
        println!("intent, as `{}` reads it: {}", self.model.name(), printable(&intent));
        let mut candidates = Vec::new();
        for risk in risks {
            let verdict = match self.mutant(&risk)? {
                Ok(mutant) => self.guard(&risk, &mutant, &mut candidates)?,
                Err(fault) => format!("its mutant was dropped: {}", brief(&fault.to_string())),
            };
            println!("{}", printable(&format!("risk: {}\n    {verdict}", risk.description)));
        }
        println!();
        Ok(candidates)
    }

    fn tests(&self, task: &str) -> Vec<Test> {
        let writer = Writer { model: self.model, api: &self.before.api, library: &self.before.plain.target.name };
        writer.tests(task, self.touched.affected.iter().copied())
    }

    fn candidate(&self, test: Test, risk: Option<String>) -> Candidate {
        Candidate { test, finder: Finder::Model { name: self.model.name().into(), risk } }
    }

    /// Asks for tests that kill the mutant, and says how that went.
    fn guard(&self, risk: &Risk, mutant: &Library, candidates: &mut Vec<Candidate>) -> Result<String> {
        let Risk { description, file, original, replacement } = risk;
        let tests = self.tests(&format!(
            "{}\n\nA risk of this change: {description}\nIt is as if, in {file} before the change, this:\n{}\nbecame:\n{}\n\n\
             Write tests that pass on the code before the change, and fail with that edit.",
            describe(self.change),
            fenced("rust", original),
            fenced("rust", replacement)
        ));
        let grades = |library| Exam::compile(library, &Vec::from_iter(&tests))?.grades();
        let grades = grades(&self.before.plain)?.into_iter().zip(grades(mutant)?);
        let mut killers = Vec::new();
        for (test, grades) in tests.iter().zip(grades) {
            let kills = matches!(grades, (Grade::Passes, Grade::Fails(_)));
            killers.extend(kills.then(|| format!("`{}`", test.name)));
            if !candidates.iter().any(|known| known.test.rest == test.rest) {
                candidates.push(self.candidate(test.clone(), kills.then(|| description.clone())));
            }
        }
        Ok(if killers.is_empty() {
            "no test kills its mutant".into()
        } else {
            format!("its mutant is killed by {}", killers.join(", "))
        })
    }

    /// The old version with the risk's edit, or why there is none.
    fn mutant(&self, risk: &Risk) -> Result<Result<Library<'_>>> {
        let plain = &self.before.plain;
        let changes = match self.edit(risk) {
            Ok(edit) => Changes::from([edit]),
            Err(fault) => return Ok(Err(fault)),
        };
        match Library::build(
            plain.workshop,
            plain.workshop.copy_again(&plain.copy, Slot::Mutant, &changes)?,
            Slot::Mutant,
        ) {
            Ok(library) => Ok(Ok(library)),
            Err(error) => error.downcast::<Unbuilt>().map(|_| Err(anyhow!("it does not build"))),
        }
    }

    fn edit(&self, Risk { file, original, replacement, .. }: &Risk) -> Result<(PathBuf, String)> {
        let (api, root) = (&self.before.api, &self.before.plain.copy.package.workspace_root);
        let path = api.files.iter().find(|path| format!("/{file}").ends_with(&format!("/{}", relative(root, path))));
        let path = path.context("it is not in a file of the library")?;
        let text = text::read(path)?.replace("\r\n", "\n");
        let [(start, _)] = Vec::from_iter(text.match_indices(original.as_str()))[..] else {
            return Err(anyhow!("the text to replace does not stand exactly once in the file"));
        };
        let line = text[..start].matches('\n').count() + 1;
        let body = &api.bodies[api.body_at(path, line).context("it is not in a function")?];
        ensure!(body.outside.is_none(), "its function may use {}", body.outside.unwrap_or_default());
        let edited = text.replacen(original.as_str(), replacement, 1);
        ensure!(edited != text, "it changes nothing");
        // The whole function is vetted, since an edit can combine with the text around it.
        let length = (body.lines.clone().count() + replacement.matches('\n').count())
            .saturating_sub(original.matches('\n').count());
        let function: Vec<_> = edited.lines().skip(body.lines.start() - 1).take(length).collect();
        ensure!(line + original.trim_end().matches('\n').count() <= *body.lines.end(), "it goes past its function");
        vet(function.join("\n").parse().map_err(|_| anyhow!("it does not parse"))?)?;
        Ok((path.clone(), edited))
    }
}

fn analysis(reply: &str) -> Result<(String, Vec<Risk>)> {
    let start = reply.find('{').context("it holds no JSON object")?;
    let json: Value =
        serde_json::Deserializer::from_str(&reply[start..]).into_iter().next().context("it holds no JSON object")??;
    let risk = |risk: &Value| {
        let field = |key: &str| risk[key].as_str().map(String::from);
        Some(Risk {
            description: brief(&field("risk")?),
            file: field("file")?,
            original: field("original")?,
            replacement: field("replacement")?,
        })
    };
    let listed = json["risks"].as_array().context("it has no list of `risks`")?;
    let risks: Vec<_> = listed.iter().filter_map(risk).take(MOST_RISKS).collect();
    ensure!(listed.is_empty() || !risks.is_empty(), "no risk has `risk`, `file`, `original` and `replacement`");
    Ok((brief(json["intent"].as_str().context("it has no `intent`")?), risks))
}
