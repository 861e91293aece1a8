// SPDX-License-Identifier: GPL-3.0-or-later
//! Work for rustc, which is a large Rust program with LLVM beside it.

use std::collections::{BTreeMap, HashMap, VecDeque};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Key<const N: usize>([u8; N], String);

fn tally<const N: usize>(text: &str) -> String {
    let mut counts = HashMap::new();
    for word in text.split_whitespace() {
        *counts.entry(Key([0; N], word.to_lowercase())).or_insert(0) += 1;
    }
    let mut pairs: Vec<(Key<N>, usize)> = counts.into_iter().collect();
    pairs.sort_by_key(|pair| pair.1);
    let queue: VecDeque<_> = pairs.into_iter().rev().collect();
    format!("{:?}", queue.into_iter().collect::<BTreeMap<_, _>>())
}

macro_rules! tallies {
    ($text:expr, $($size:literal)*) => { [$(tally::<$size>($text)),*] };
}

pub fn all(text: &str) -> String {
    tallies!(text, 1 2 3 4 5 6 7 8 9 10 11 12).concat()
}
