//! Decides which tests are catches, and which of those to ask about first.

use anyhow::{Context, Result};
use mutandis_harness::__private::text::quote;

use super::change::Change;
use super::version::Version;
use crate::model::Model;
use crate::search::ask::{ask, fenced};
use crate::search::exam::{Exam, Grade};
use crate::search::outcome::Sight;
use crate::search::parallel;
use crate::search::test::Test;

const RATER: &str = "You review a change to a Rust crate. A test passed before the change and fails after it. Rate how likely it \
                     is that this shows a bug which the author did not intend. Reply with one word, high, medium or low, then a \
                     colon and one sentence that says why.";

/// In characters, of what a test or a model said.
const LONGEST_REMARK: usize = 200;

pub enum Finder {
    /// `untouched` names the function called, if the change left its code alone.
    Search { phrase: String, before: Sight, after: Sight, untouched: Option<String> },
    /// `risk` is one whose mutant the test kills.
    Model { name: String, risk: Option<String> },
}

pub struct Candidate {
    pub test: Test,
    pub finder: Finder,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rating {
    Low,
    Medium,
    High,
}

const RATINGS: [(&str, Rating); 3] = [("low", Rating::Low), ("medium", Rating::Medium), ("high", Rating::High)];

pub struct Catch {
    pub test: Test,
    pub question: String,
    pub reasons: Vec<String>,
    weight: usize,
    /// Every model rated it low.
    pub is_set_aside: bool,
}

#[derive(Default)]
pub struct Assessment {
    /// The strongest first.
    pub catches: Vec<Catch>,
    /// The false alarms, and why they are.
    pub dropped: Vec<(String, String)>,
    /// The tests that pass on both sides.
    pub neutral: Vec<Test>,
}

pub fn brief(text: &str) -> String {
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    line.char_indices().nth(LONGEST_REMARK).map_or(line.clone(), |(end, _)| format!("{}…", &line[..end]))
}

impl Assessment {
    pub fn of(candidates: Vec<Candidate>, versions: [&Version; 2], change: &Change) -> Result<Self> {
        let tests: Vec<_> = candidates.iter().map(|candidate| &candidate.test).collect();
        let exams = parallel::map(&versions.map(|version| &version.plain), |library| Exam::compile(library, &tests))?;
        // In this order, a test that only the passing of time has broken fails before the change too.
        let (afters, befores) = (exams[1].grades()?, exams[0].grades()?);
        let mut assessment = Self::default();
        for (candidate, grades) in candidates.into_iter().zip(befores.into_iter().zip(afters)) {
            let fault = match grades {
                (Grade::Passes, Grade::Fails(said)) => {
                    assessment.catches.push(Catch::new(candidate, &said, change));
                    continue;
                }
                (Grade::Passes, Grade::Passes) => {
                    assessment.neutral.push(candidate.test);
                    continue;
                }
                (Grade::DoesNotBuild(error), _) => format!("it does not build: {}", brief(&error)),
                (Grade::Fails(said), _) => format!("it fails before the change: {}", brief(&said)),
                (_, Grade::DoesNotBuild(error)) => format!("it trips on a changed signature: {}", brief(&error)),
                _ => "it is flaky".into(),
            };
            assessment.dropped.push((candidate.test.name, fault));
        }
        assessment.rank();
        Ok(assessment)
    }

    fn rank(&mut self) {
        self.catches.sort_by_key(|catch| (std::cmp::Reverse(catch.weight), catch.question.len()));
    }

    /// A model that gives no rating does not agree that a catch is low.
    pub fn rate(&mut self, raters: &[Model], change: &Change) {
        for catch in self.catches.iter_mut().filter(|_| !raters.is_empty()) {
            let prompt = format!(
                "{}\n\nThe test:\n{}\n\n{}",
                super::consult::describe(change),
                fenced("rust", &catch.test.code()),
                catch.question
            );
            let ratings = raters.iter().map(|rater| {
                let rated = ask(rater, RATER, &prompt, rating);
                catch.reasons.push(match &rated {
                    Some((rating, why)) => {
                        format!("`{}` rates it {}: {why}", rater.name(), RATINGS[*rating as usize].0)
                    }
                    None => format!("`{}` gave no rating", rater.name()),
                });
                rated.map(|(rating, _)| rating)
            });
            let ratings: Vec<_> = ratings.collect();
            catch.is_set_aside = ratings.iter().all(|&rating| rating == Some(Rating::Low));
            catch.weight += ratings.iter().map(|rating| rating.unwrap_or(Rating::Medium) as usize).sum::<usize>();
        }
        self.rank();
    }
}

/// A reply that names two ratings before its reason gives none.
fn rating(reply: &str) -> Result<(Rating, String)> {
    let words: Vec<_> =
        reply.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).map(str::to_lowercase).collect();
    let named = |word: &String| RATINGS.into_iter().find(|(name, _)| name == word);
    let mut words = words.iter().skip_while(|word| ["rating", "json", "answer"].contains(&word.as_str()));
    let (first, second) =
        (words.next().and_then(named), words.find(|word| !["or", "to"].contains(&word.as_str())).and_then(named));
    let (name, rating) =
        first.filter(|_| second.is_none()).context("it does not start with one of high, medium and low")?;
    let start = reply.to_ascii_lowercase().find(name).unwrap_or(0) + name.len();
    Ok((rating, brief(reply.get(start..).unwrap_or("").trim_start_matches(|c: char| !c.is_alphanumeric() && c != '`'))))
}

impl Catch {
    fn new(Candidate { mut test, finder }: Candidate, said: &str, change: &Change) -> Self {
        let mut signs: Vec<(usize, String)> = Vec::new();
        let question = match finder {
            Finder::Search { phrase, before, after, untouched } => {
                let starts = |sight: &Sight, words: &[&str]| matches!(sight, Sight::Value(text) if words.iter().any(|word| text.starts_with(word)));
                signs.extend(match &after {
                    Sight::Panic(_) => Some((4, "a new panic".into())),
                    Sight::Endless | Sight::Crash => Some((4, "it no longer returns".into())),
                    _ if starts(&before, &["true", "false"]) => Some((3, "a bool flipped".into())),
                    _ if starts(&before, &["Ok(", "Some("]) && starts(&after, &["Err(", "None"]) => {
                        Some((2, "what succeeded now fails".into()))
                    }
                    _ => None,
                });
                signs.extend(untouched.map(|name| (2, format!("the diff does not touch `{name}`"))));
                let was = match before {
                    Sight::Value(text) if text == "()" => "returned".into(),
                    Sight::Value(text) => format!("was `{text}`"),
                    _ => "panicked".into(),
                };
                let is = match after {
                    Sight::Value(text) if text == "()" => "now returns".into(),
                    Sight::Value(text) => format!("is now `{text}`"),
                    Sight::Long(_) => "is now far longer".into(),
                    Sight::Panic(message) => format!("now panics with {}", quote(&message)),
                    Sight::Endless => "now does not finish".into(),
                    Sight::Crash => "now crashes".into(),
                };
                format!("`{phrase}` {was} and {is}. Intended?")
            }
            Finder::Model { name, risk } => {
                let is_assertion = said.starts_with("assertion") || said.starts_with("it does not panic");
                let is_flip =
                    said.starts_with("assertion failed") || said.contains("left: true") || said.contains("left: false");
                signs.extend((!is_assertion && !test.rest.contains(said)).then(|| (4, "a new panic".into())));
                signs.extend(is_flip.then(|| (3, "a bool flipped".into())));
                signs.extend(risk.map(|risk| (1, format!("it kills the mutant made for this risk: {risk}"))));
                signs.push((0, format!("the model `{name}` wrote the test")));
                format!("`{}` passed and now fails with `{}`. Intended?", test.name, brief(said))
            }
        };
        signs.extend(change.is_declared_refactor().then(|| (3, "the change is declared a refactor".into())));
        test.remarks.clear();
        let weight = signs.iter().map(|&(weight, _)| weight).sum();
        Self {
            test,
            question,
            weight,
            reasons: signs.into_iter().map(|(_, reason)| reason).collect(),
            is_set_aside: false,
        }
    }
}
