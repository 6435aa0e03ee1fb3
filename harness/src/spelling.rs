//! Finds the word that a user may have meant.

fn distance(one: &str, other: &str) -> usize {
    let mut row: Vec<usize> = (0..=other.len()).collect();
    for (done, byte) in one.bytes().enumerate() {
        let mut diagonal = std::mem::replace(&mut row[0], done + 1);
        for (place, other) in other.bytes().enumerate() {
            let best = (diagonal + usize::from(byte != other)).min(row[place] + 1).min(row[place + 1] + 1);
            diagonal = std::mem::replace(&mut row[place + 1], best);
        }
    }
    row[other.len()]
}

pub fn nearest<'a>(word: &str, choices: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase();
    let near = choices.into_iter().map(|choice| (distance(&word, choice), choice));
    near.filter(|&(distance, choice)| distance <= word.len().max(choice.len()).div_ceil(3))
        .min()
        .map(|(_, choice)| choice)
}

/// The end of a message about an unknown word.
pub fn suggestion(word: &str, choices: &[&str]) -> String {
    match nearest(word, choices.iter().copied()) {
        Some(choice) => format!("did you mean `{choice}`?"),
        None => format!("expected `{}`", choices.join("` or `")),
    }
}
