//! As much of SQL as it takes to find where a condition or a clause ends.

use super::words::{self, Kind, Word, run};
use crate::rule::is_word;

/// Keywords that mean something else together, and so count as one word. Longer ones come first.
const PHRASES: &[&str] = &[
    "IS NOT DISTINCT FROM",
    "IS DISTINCT FROM",
    "LEFT OUTER JOIN",
    "RIGHT OUTER JOIN",
    "FULL OUTER JOIN",
    "LEFT JOIN",
    "RIGHT JOIN",
    "FULL JOIN",
    "INNER JOIN",
    "CROSS JOIN",
    "NATURAL JOIN",
    "ORDER BY",
    "GROUP BY",
    "INSERT OR",
    "UPDATE OR",
    "ON CONFLICT",
    "ON DUPLICATE",
    "ON CONSTRAINT",
    "DISTINCT ON",
    "UNION ALL",
];

/// Each starts a clause, as does any kind of join.
const CLAUSES: &[&str] = &[
    "SELECT",
    "FROM",
    "WHERE",
    "GROUP BY",
    "HAVING",
    "WINDOW",
    "ORDER BY",
    "LIMIT",
    "OFFSET",
    "FETCH",
    "FOR",
    "UNION",
    "UNION ALL",
    "INTERSECT",
    "EXCEPT",
    "RETURNING",
    "ON",
    "ON CONFLICT",
    "ON DUPLICATE",
    "DO",
    "SET",
    "VALUES",
    "NATURAL",
    "ROWS",
    "RANGE",
    "GROUPS",
    "WHEN",
    "THEN",
    "ELSE",
    "AS",
    ";",
];

/// Each ends a condition, or one item of a list.
const SEPARATORS: &[&str] = &["AND", "OR", ",", "ASC", "DESC", "NULLS"];

/// An operand must follow each.
const OPERATORS: &[&str] = &["NOT", "IN", "IS", "LIKE", "GLOB", "MATCH", "BETWEEN", BETWEEN_AND, "EXISTS", "COLLATE"];

/// The `AND` of a `BETWEEN`, which joins no conditions.
const BETWEEN_AND: &str = "BETWEEN AND";

/// The first word of a statement, and one that must follow it.
const STATEMENTS: [(&str, &str); 8] = [
    ("SELECT", "FROM"),
    ("WITH", "SELECT"),
    ("DELETE", "FROM"),
    ("UPDATE", "SET"),
    ("UPDATE OR", "SET"),
    ("INSERT", "INTO"),
    ("INSERT OR", "INTO"),
    ("REPLACE", "INTO"),
];

/// What a piece that is appended to a statement starts with, beside a join.
const FRAGMENTS: &[&str] = &["FROM", "WHERE", "AND", "OR", "GROUP BY", "HAVING", "ORDER BY", "LIMIT", "OFFSET"];

fn special(rest: &str) -> Option<(Kind, usize)> {
    let until = |from: usize, end: &str| rest[from..].find(end).map(|at| from + at + end.len());
    Some(match rest.as_bytes() {
        // What is never closed is no operand.
        [b'\'' | b'"' | b'`', ..] => until(1, &rest[..1]).map_or((Kind::Sign, rest.len()), |end| (Kind::Quoted, end)),
        [b'[', ..] => (Kind::Quoted, until(1, "]")?),
        [b'-', b'-', ..] => (Kind::Comment, until(2, "\n").unwrap_or(rest.len())),
        [b'/', b'*', ..] => (Kind::Comment, until(2, "*/").unwrap_or(rest.len())),
        [b':', b':', ..] | [b'<', b'@', ..] => (Kind::Sign, 2),
        [b'-' | b'@' | b'#', b'>', ..] => (Kind::Sign, run(rest, 1, |c| c == '>')),
        [b'?', ..] => (Kind::Parameter, run(rest, 1, |c| c.is_ascii_digit())),
        [b':' | b'@' | b'$', ..] => (Kind::Parameter, run(rest, 1, is_word)),
        _ => return None,
    })
}

/// Without comments, and with keywords in capitals.
pub fn words(text: &str) -> Vec<Word> {
    let mut plain = words::split(text, true, special);
    plain.retain(|word| word.kind != Kind::Comment);
    plain.iter_mut().filter(|word| word.kind == Kind::Name).for_each(|word| word.text.make_ascii_uppercase());
    // For each bracket that is open, whether a `BETWEEN` in it waits for its `AND`.
    let (mut words, mut rest, mut between): (Vec<Word>, _, _) = (Vec::new(), &plain[..], vec![false]);
    while let Some(first) = rest.first() {
        let starts = |phrase: &&&str| {
            phrase.starts_with(&first.text)
                && phrase
                    .split(' ')
                    .enumerate()
                    .all(|(place, part)| rest.get(place).is_some_and(|word| word.text == part))
        };
        let phrase = PHRASES.iter().find(starts);
        let length = phrase.map_or(1, |phrase| phrase.split(' ').count());
        let mut word = Word { range: first.range.start..rest[length - 1].range.end, ..first.clone() };
        word.text = phrase.map_or(word.text, |phrase| phrase.replace(" OUTER", ""));
        let waits = between.last_mut().expect("the outermost stays");
        match &*word.text {
            // A column may be named like a keyword.
            _ if words.last().is_some_and(|before| before.text == ".") => word.text.make_ascii_lowercase(),
            "BETWEEN" => *waits = true,
            "AND" if std::mem::take(waits) => word.text = BETWEEN_AND.into(),
            "CASE" => word.kind = Kind::Open,
            "END" if words.iter().any(|earlier| earlier.text == "CASE") => word.kind = Kind::Close,
            _ => {}
        }
        match word.kind {
            Kind::Open => between.push(false),
            Kind::Close if between.len() > 1 => _ = between.pop(),
            _ => {}
        }
        words.push(word);
        rest = &rest[length..];
    }
    words
}

/// The words of a statement or a piece of one, with each implied `ASC`. None for any other text.
pub fn statement(text: &str) -> Vec<Word> {
    let words = words(text);
    let Some(first) = words.iter().find(|word| word.kind != Kind::Field) else { return words };
    let has = |wanted: &str| words.iter().any(|word| word.text == wanted);
    // A sentence starts with one capital.
    let written = &text[first.range.clone()];
    let is_statement = STATEMENTS.iter().any(|&(start, later)| first.text == start && has(later))
        && (written == written.to_uppercase() || written == written.to_lowercase() || has("WHERE"));
    let is_fragment = (FRAGMENTS.contains(&&*first.text) || is_join(first) || first.text == "SELECT")
        && written == written.to_uppercase()
        && words.len() > 1;
    if is_statement || is_fragment { with_directions(words) } else { Vec::new() }
}

fn with_directions(plain: Vec<Word>) -> Vec<Word> {
    // For each bracket that is open, whether a sort key without a direction is being read in it.
    let (mut words, mut sorting): (Vec<Word>, _) = (Vec::new(), vec![Sorting::No]);
    let end = Word { kind: Kind::Sign, text: ";".into(), range: 0..0 };
    for word in plain.into_iter().chain([end]) {
        let state = sorting.last_mut().expect("the outermost stays");
        let ends_key = is_clause(&word) || word.kind == Kind::Close || word.text == "," || word.text == "NULLS";
        if let Some(last) = words
            .last()
            .filter(|last| *state == Sorting::Key && ends_key && is_operand(last) && last.kind != Kind::Field)
        {
            words.push(Word { kind: Kind::Name, text: "ASC".into(), range: last.range.end..last.range.end });
        }
        *state = match (&*word.text, *state) {
            ("ORDER BY", _) | (",", Sorting::Key | Sorting::Directed) => Sorting::Key,
            ("ASC" | "DESC" | "NULLS", Sorting::Key) => Sorting::Directed,
            _ if is_clause(&word) => Sorting::No,
            (_, state) => state,
        };
        match word.kind {
            Kind::Open => sorting.push(Sorting::No),
            Kind::Close if sorting.len() > 1 => _ = sorting.pop(),
            _ => {}
        }
        words.push(word);
    }
    words.pop();
    words
}

#[derive(Clone, Copy, PartialEq)]
enum Sorting {
    No,
    /// In a key that has no direction yet.
    Key,
    Directed,
}

fn is_join(word: &Word) -> bool {
    word.text == "JOIN" || word.text.ends_with(" JOIN")
}

fn is_clause(word: &Word) -> bool {
    CLAUSES.contains(&&*word.text) || is_join(word)
}

fn is_operand(word: &Word) -> bool {
    !matches!(word.kind, Kind::Sign | Kind::Open) && !OPERATORS.contains(&&*word.text) && !is_clause(word)
}

/// Whether a hole that has `taken` these words ends before `next`. After an operand, a field may hold any clause.
pub fn ends_hole(taken: &[Word], next: &Word, is_list: bool) -> bool {
    is_clause(next)
        || !is_list
            && (SEPARATORS.contains(&&*next.text) || next.kind == Kind::Field && taken.last().is_some_and(is_operand))
}

/// Whether the words are complete, and more than the `1 = 1` to which a program appends its conditions.
pub fn is_whole(words: &[Word]) -> bool {
    words.last().is_some_and(is_operand) && !words.iter().map(|word| &word.text).eq(["1", "=", "1"])
}

/// Whether the statement has its keywords in small letters.
pub fn is_lowercase(text: &str, words: &[Word]) -> bool {
    words.first().is_some_and(|first| text[first.range.clone()].starts_with(char::is_lowercase))
}
