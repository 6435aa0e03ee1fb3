//! Stable sorting that is compiled once. Every user builds this crate, and a copy of the standard
//! sort for each type and comparison would be an eighth of that work.

use std::cmp::Ordering;

pub trait Order<T> {
    fn order_by(&mut self, compare: impl Fn(&T, &T) -> Ordering);

    fn order_by_key<K: Ord>(&mut self, key: impl Fn(&T) -> K) {
        self.order_by(|one, other| key(one).cmp(&key(other)));
    }

    /// For a key that is slow to find.
    fn order_by_cached_key<K: Ord>(&mut self, key: impl Fn(&T) -> K);
}

impl<T> Order<T> for [T] {
    fn order_by(&mut self, compare: impl Fn(&T, &T) -> Ordering) {
        let sources = ranking(self.len(), &|one, other| compare(&self[one], &self[other]));
        arrange(sources, &mut |one, other| self.swap(one, other));
    }

    fn order_by_cached_key<K: Ord>(&mut self, key: impl Fn(&T) -> K) {
        let keys: Vec<_> = self.iter().map(key).collect();
        let sources = ranking(keys.len(), &|one, other| keys[one].cmp(&keys[other]));
        arrange(sources, &mut |one, other| self.swap(one, other));
    }
}

/// For each place, the one whose item belongs there.
fn ranking(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut sources: Vec<_> = (0..count).collect();
    sources.sort_by(|&one, &other| compare(one, other));
    sources
}

fn arrange(mut sources: Vec<usize>, swap: &mut dyn FnMut(usize, usize)) {
    for start in 0..sources.len() {
        let mut place = start;
        while sources[place] != start && sources[place] != place {
            swap(place, sources[place]);
            place = std::mem::replace(&mut sources[place], place);
        }
        sources[place] = place;
    }
}

/// Each word once, in order, with how often it occurs.
pub fn tally(mut words: Vec<&str>) -> Vec<(&str, usize)> {
    words.order_by(Ord::cmp);
    words.chunk_by(PartialEq::eq).map(|alike| (alike[0], alike.len())).collect()
}

#[cfg(test)]
mod tests {
    use super::Order;

    #[test]
    fn it_agrees_with_the_standard_sort() {
        let mut random = fastrand::Rng::with_seed(1);
        for length in 0..200 {
            let mut items: Vec<_> = (0..length).map(|place| (random.u8(..20), place)).collect();
            let (mut plain, mut cached) = (items.clone(), items.clone());
            items.sort_by_key(|item| item.0);
            plain.order_by_key(|item| item.0);
            cached.order_by_cached_key(|item| item.0);
            assert_eq!((&plain, &cached), (&items, &items));
        }
    }
}
