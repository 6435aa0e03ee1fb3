//! The grammar of a rules file.
//!
//! ```text
//! entry = NAME ":" pattern "=>" replacement ["where" guards] ";"
//!       | "include" (PACK | STRING ["from" CRATE]) ";"
//!       | ("in" places | "where" guards) "{" entry* "}"
//! ```

use super::Fault;
use super::lexer::{self, Kind, Token};
use crate::code::{Guard, Pattern, Template, hole_name};
use crate::rule::Action;
use crate::scope::{Place, Scope};
use crate::text::{Dialect, TextRule};

/// Parsing recurses on the compiler's stack.
const DEEPEST: usize = 32;
const LONGEST_SIDE: usize = 300;

pub struct Entry {
    pub offset: usize,
    pub scopes: Vec<Scope>,
    pub content: Source,
}

pub enum Source {
    Rule {
        name: String,
        advice: Option<String>,
        action: Action,
    },
    Pack(String),
    /// With the dependency that holds it.
    File(String, Option<String>),
}

struct Parser<'a> {
    rest: &'a [Token<'a>],
    /// The end of the token before `rest`.
    offset: usize,
    entries: Vec<Entry>,
}

pub fn parse(text: &str) -> Result<Vec<Entry>, Fault> {
    let tokens = lexer::tokens(text)?;
    check_delimiters(&tokens)?;
    let mut parser = Parser { rest: &tokens, offset: 0, entries: Vec::new() };
    parser.entries(&[], &[])?;
    Ok(parser.entries)
}

fn check_delimiters(tokens: &[Token]) -> Result<(), Fault> {
    let mut open: Vec<&Token> = Vec::new();
    let unclosed = |token: &Token| token.fault(format!("this `{}` is never closed", token.text));
    for token in tokens {
        match (token.kind, token.text, open.last()) {
            (Kind::Open, ..) if open.len() == DEEPEST => {
                return Err(token.fault(format!("nested more than {DEEPEST} levels deep")));
            }
            (Kind::Open, ..) => open.push(token),
            (Kind::Close, close, Some(last)) if ["()", "[]", "{}"].contains(&&*[last.text, close].concat()) => {
                open.pop();
            }
            (Kind::Close, _, Some(last)) if last.text != "{" => return Err(unclosed(last)),
            (Kind::Close, close, _) => return Err(token.fault(format!("this `{close}` closes nothing"))),
            (_, ";" | "=>", Some(last)) if last.text == "(" => return Err(unclosed(last)),
            _ => {}
        }
    }
    open.last().map_or(Ok(()), |last| Err(unclosed(last)))
}

fn string(token: &Token) -> Result<String, Fault> {
    crate::text::value(token.text).ok_or_else(|| token.fault("this is not a valid string"))
}

impl<'a> Parser<'a> {
    fn advance(&mut self, count: usize) -> &'a [Token<'a>] {
        let (taken, rest) = self.rest.split_at(count);
        (self.rest, self.offset) = (rest, taken.last().map_or(self.offset, Token::end));
        taken
    }

    fn take(&mut self, kind: Kind) -> Option<&'a Token<'a>> {
        self.rest.first().filter(|token| token.kind == kind).inspect(|_| _ = self.advance(1))
    }

    fn eat(&mut self, text: &str) -> bool {
        self.rest.first().filter(|token| token.text == text).inspect(|_| _ = self.advance(1)).is_some()
    }

    fn expected(&self, what: &str) -> Fault {
        match self.rest.first() {
            Some(token) => token.fault(format!("expected {what}, found `{}`", token.text.lines().next().unwrap_or(""))),
            None => Fault { offset: self.offset, message: format!("expected {what}, found the end of the file") },
        }
    }

    fn end_entry(&mut self) -> Result<(), Fault> {
        if self.eat(";") { Ok(()) } else { Err(Fault { offset: self.offset, message: "expected `;`".into() }) }
    }

    fn list<T>(&mut self, separator: &str, item: impl Fn(&mut Self) -> Result<T, Fault>) -> Result<Vec<T>, Fault> {
        let mut items = vec![item(self)?];
        while self.eat(separator) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn word(&mut self, what: &str) -> Result<String, Fault> {
        self.take(Kind::Word).map(|word| word.text.into()).ok_or_else(|| self.expected(what))
    }

    /// Whether `NAME:` comes after this many tokens.
    fn starts_rule(&self, place: usize) -> bool {
        matches!(self.rest.get(place..place + 2), Some([name, colon]) if name.kind == Kind::Word && colon.text == ":")
    }

    fn entries(&mut self, scopes: &[Scope], guards: &[Guard]) -> Result<(), Fault> {
        loop {
            let lines: Vec<_> =
                std::iter::from_fn(|| self.take(Kind::Advice)).map(|line| line.text[3..].trim()).collect();
            let Some(first) = self.rest.first().filter(|first| first.kind != Kind::Close) else { return Ok(()) };
            let content = if self.starts_rule(0) {
                let (name, advice) = (self.advance(2)[0].text.into(), (!lines.is_empty()).then(|| lines.join(" ")));
                if syn::parse_str::<syn::Ident>(&format!("{}_", first.text)).is_err() {
                    return Err(first.fault("a rule's name is a Rust identifier"));
                }
                Source::Rule { name, advice, action: self.action(guards)? }
            } else if self.eat("include") {
                self.inclusion()?
            } else if self.eat("in") {
                let scope = Scope(self.list(",", Self::place)?);
                self.block(&[scopes, &[scope]].concat(), guards)?;
                continue;
            } else if self.eat("where") {
                let more = self.list(",", Self::guard)?;
                self.block(scopes, &[guards, &more].concat())?;
                continue;
            } else {
                return Err(
                    self.expected("a rule, as in `name: pattern => replacement;`, or `include`, `in` or `where`")
                );
            };
            self.end_entry()?;
            self.entries.push(Entry { offset: first.offset, scopes: scopes.into(), content });
        }
    }

    fn block(&mut self, scopes: &[Scope], guards: &[Guard]) -> Result<(), Fault> {
        if !self.eat("{") {
            return Err(self.expected("`,` or `{`"));
        }
        self.entries(scopes, guards)?;
        self.advance(1);
        Ok(())
    }

    fn inclusion(&mut self) -> Result<Source, Fault> {
        let name = |parser: &mut Self, what| parser.list("-", |parser| parser.word(what)).map(|words| words.join("_"));
        let Some(path) = self.take(Kind::String) else {
            return name(self, "the name of a pack, or that of a file in quotes").map(Source::Pack);
        };
        Ok(Source::File(string(path)?, self.eat("from").then(|| name(self, "the name of a dependency")).transpose()?))
    }

    fn place(&mut self) -> Result<Place, Fault> {
        if let Some(files) = self.take(Kind::String) {
            return Ok(Place::Files(string(files)?));
        }
        if self.rest.first().is_none_or(|first| first.text != "crate") {
            return Err(self.expected("a path in quotes, or a module as in `crate::store`"));
        }
        Ok(Place::Module(self.list("::", |parser| parser.word("the name of a module"))?.split_off(1)))
    }

    fn guard(&mut self) -> Result<Guard, Fault> {
        let hole = self.take(Kind::Hole).ok_or_else(|| self.expected("a hole, as in `$query: Query`"))?;
        if !self.eat(":") {
            return Err(self.expected("`:`"));
        }
        let names = match self.eat("&") && self.eat("mut") {
            true => None,
            false => Some(self.list("|", |parser| parser.word("the name of a type, function or method"))?),
        };
        Ok(Guard { hole: hole_name(hole.text).into(), names, offset: hole.offset })
    }

    /// The tokens up to the end of a pattern or a replacement, or else up to the next entry.
    fn side(&mut self, what: &str) -> Result<&'a [Token<'a>], Fault> {
        let mut depth = 0;
        let length = self.rest.iter().enumerate().position(|(place, token)| {
            let ends = matches!(token.kind, Kind::Close | Kind::Advice) || ["=>", ";", "where"].contains(&token.text);
            let is_next_rule =
                self.starts_rule(place) && (place == 0 || !["|", ","].contains(&self.rest[place - 1].text));
            let is_end = depth == 0 && (ends || is_next_rule);
            depth += i32::from(token.kind == Kind::Open) - i32::from(token.kind == Kind::Close);
            is_end
        });
        match length.unwrap_or(self.rest.len()) {
            0 => Err(self.expected(what)),
            length if length > LONGEST_SIDE => Err(self.rest[0].fault(format!("longer than {LONGEST_SIDE} tokens"))),
            length => Ok(self.advance(length)),
        }
    }

    fn action(&mut self, around: &[Guard]) -> Result<Action, Fault> {
        let left = self.side("a pattern")?;
        if !self.eat("=>") {
            return Err(self.expected("`=>`"));
        }
        let right = self.side("a replacement, or `skip`")?;
        if left.iter().map(|token| token.text).eq(right.iter().map(|token| token.text)) {
            return Err(right[0].fault("the replacement is the same as the pattern"));
        }
        let own = if self.eat("where") { self.list(",", Self::guard)? } else { Vec::new() };
        let dialect = match left {
            [text] if text.kind == Kind::String => Some((Dialect::Plain, text)),
            [sql, text] if sql.text == "sql" && text.kind == Kind::String => Some((Dialect::Sql, text)),
            _ => None,
        };
        if let Some((dialect, pattern)) = dialect {
            let ([replacement @ Token { kind: Kind::String, .. }], []) = (right, &own[..]) else {
                return Err(right[0].fault("a part of a string is replaced by a string alone"));
            };
            return TextRule::new(dialect, (pattern, &string(pattern)?), (replacement, &string(replacement)?))
                .map(Action::Text);
        }
        let (pattern, holes) = Pattern::parse(left)?;
        let is_known = |guard: &&Guard| holes.iter().any(|hole| hole_name(hole) == guard.hole);
        if let Some(Guard { hole, offset, .. }) = own.iter().find(|guard| !is_known(guard)) {
            return Err(Fault { offset: *offset, message: format!("the pattern has no `${hole}`") });
        }
        let guards = around.iter().chain(&own).filter(is_known).cloned().collect();
        let skips = matches!(right, [only] if only.text == "skip");
        Ok(Action::Code(pattern, guards, (!skips).then(|| Template::parse(right, &holes)).transpose()?))
    }
}
