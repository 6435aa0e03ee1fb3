//! Just enough of Rust's tokens to find comments, statements and calls. syn would cost every user a second build of it.

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Kind {
    /// With its opening marks.
    Comment,
    Word,
    Literal,
    Open,
    Close,
    Punctuation,
}

#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub line: usize,
    pub last_line: usize,
}

fn is_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

fn block_comment(text: &str) -> usize {
    let (bytes, mut depth, mut at) = (text.as_bytes(), 0, 0);
    while at < bytes.len() {
        match bytes[at..] {
            [b'/', b'*', ..] => (depth, at) = (depth + 1, at + 2),
            [b'*', b'/', ..] if depth == 1 => return at + 2,
            [b'*', b'/', ..] => (depth, at) = (depth - 1, at + 2),
            _ => at += 1,
        }
    }
    text.len()
}

/// The length of a string or a character, from its opening quote.
fn quoted(text: &str) -> usize {
    let (bytes, mut at) = (text.as_bytes(), 1);
    while at < bytes.len() && bytes[at] != bytes[0] {
        at += 1 + usize::from(bytes[at] == b'\\');
    }
    text.len().min(at + 1)
}

/// The length of a raw string, from after its `r`.
fn raw(text: &str) -> Option<usize> {
    let hashes = text.len() - text.trim_start_matches('#').len();
    let inside = text[hashes..].strip_prefix('"')?;
    Some(inside.find(&format!("\"{}", &text[..hashes])).map_or(text.len(), |end| end + 2 * hashes + 2))
}

fn next(text: &str, first: char) -> (Kind, usize) {
    match first {
        '/' if text.starts_with("//") => (Kind::Comment, text.find('\n').unwrap_or(text.len())),
        '/' if text.starts_with("/*") => (Kind::Comment, block_comment(text)),
        '"' => (Kind::Literal, quoted(text)),
        '\'' if text.starts_with("'\\") || text.chars().nth(2) == Some('\'') => (Kind::Literal, quoted(text)),
        '(' | '[' | '{' => (Kind::Open, 1),
        ')' | ']' | '}' => (Kind::Close, 1),
        ':' if text.starts_with("::") => (Kind::Punctuation, 2),
        _ if is_word(first) => {
            let (word, rest) = text.split_at(text.find(|c| !is_word(c)).unwrap_or(text.len()));
            let string = if ["r", "br", "cr"].contains(&word) { raw(rest) } else { None };
            string.map_or((Kind::Word, word.len()), |length| (Kind::Literal, word.len() + length))
        }
        _ => (Kind::Punctuation, first.len_utf8()),
    }
}

pub fn tokens(mut text: &str) -> Vec<Token<'_>> {
    let (mut tokens, mut line) = (Vec::new(), 1);
    while let Some(first) = text.chars().next() {
        let (kind, length) = next(text, first);
        let (token, rest) = text.split_at(length);
        let last_line = line + token.bytes().filter(|&byte| byte == b'\n').count();
        if !first.is_whitespace() {
            tokens.push(Token { kind, text: token, line, last_line });
        }
        (text, line) = (rest, last_line);
    }
    tokens
}

/// The last line of the statement, arm, field or item that the tokens start with.
pub fn end_of_statement(tokens: &[Token]) -> Option<usize> {
    let mut code = tokens.iter().filter(|token| token.kind != Kind::Comment).peekable();
    let (mut depth, mut end) = (0, None);
    // A comma in a `where` clause ends nothing.
    let mut is_in_clause = false;
    while let Some(token) = code.next() {
        match token.kind {
            Kind::Open => depth += 1,
            Kind::Close if depth == 0 => break,
            Kind::Close => depth -= 1,
            _ => is_in_clause |= token.text == "where",
        }
        end = Some(token.last_line);
        let Some(next) = code.peek().filter(|next| depth == 0 && next.line > token.last_line) else { continue };
        match token.text {
            ";" => break,
            "," if !is_in_clause => break,
            "}" if !["else", ".", "?"].contains(&next.text) => break,
            _ => {}
        }
    }
    end
}

#[cfg(test)]
mod tests {
    use super::Kind::*;
    use super::*;

    #[rustfmt::skip]
    const PIECES: &[(Kind, &str)] = &[
        (Comment, "// \" /*"), (Comment, "/* /* \n \" */ // */"), (Word, "größe"), (Word, "r"), (Open, "{"),
        (Close, ")"), (Punctuation, "::"), (Punctuation, "/"), (Literal, r#""// \" \\""#), (Literal, "\"\n}\""),
        (Literal, r###"br##"\"# //"##"###), (Literal, r#"r"\""#), (Literal, "'\"'"), (Literal, r"'\''"), (Literal, "'é'"),
    ];

    #[test]
    fn any_sequence_of_tokens_is_read_back_and_any_cut_of_it_is_read() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let (mut text, mut expected) = (String::new(), Vec::new());
            for _ in 0..random.usize(..12) {
                let &(kind, piece) = random.choice(PIECES).unwrap();
                expected.push((kind, piece, text.matches('\n').count() + 1));
                text.extend([piece, if piece.starts_with("//") || random.bool() { "\n" } else { " \t" }]);
            }
            assert_eq!(
                Vec::from_iter(tokens(&text).iter().map(|token| (token.kind, token.text, token.line))),
                expected
            );
            for (cut, _) in text.char_indices() {
                let (lines, end) = (text[..cut].matches('\n').count() + 1, end_of_statement(&tokens(&text[..cut])));
                assert!(end.is_none_or(|end| end <= lines), "{:?}", &text[..cut]);
            }
        }
    }
}
