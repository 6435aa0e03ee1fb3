//! One side of a change.

use std::collections::{BTreeSet, HashSet};

use anyhow::Result;
use mutandis_harness::__private::Mutant;

use crate::copy::Copy;
use crate::init::Origin;
use crate::package::Package;
use crate::search::api::{Api, mentions};
use crate::search::bench::{Annotated, Library, Slot, Workshop};

pub struct Version<'a> {
    pub plain: Library<'a>,
    pub annotated: Annotated<'a>,
    pub api: Api,
}

/// What differs in one version from the other.
pub struct Touched {
    /// Those whose own code differs.
    pub edited: BTreeSet<usize>,
    /// Those, and the bodies that use a constant or a macro that differs.
    pub affected: BTreeSet<usize>,
    /// The names of those constants and macros.
    pub data: HashSet<String>,
}

impl<'a> Version<'a> {
    pub fn build(
        workshop: &'a Workshop,
        copy: Copy,
        slots: [Slot; 2],
        origin: &Origin,
        original: &Package,
    ) -> Result<Self> {
        let plain = Library::build(workshop, copy, slots[0])?;
        Ok(Self { annotated: Annotated::build(&plain, slots[1], origin, original)?, api: plain.api()?, plain })
    }

    pub fn touched(&self, other: &Self) -> Touched {
        let (api, other) = (&self.api, &other.api);
        let bodies: HashSet<_> = other.bodies.iter().map(|body| (&body.name, body.tokens.to_string())).collect();
        let edited = (0..api.bodies.len())
            .filter(|&place| !bodies.contains(&(&api.bodies[place].name, api.bodies[place].tokens.to_string())));
        let known: HashSet<_> = other.data.iter().map(|datum| (&datum.name, datum.tokens.to_string())).collect();
        let mut data: HashSet<_> = api
            .data
            .iter()
            .filter(|it| !known.contains(&(&it.name, it.tokens.to_string())))
            .map(|it| it.name.clone())
            .collect();
        let is_derived =
            |data: &HashSet<String>, tokens| mentions(tokens).iter().flatten().any(|word| data.contains(word));
        while !data.is_empty()
            && let Some(datum) =
                api.data.iter().find(|it| !data.contains(&it.name) && is_derived(&data, it.tokens.clone()))
        {
            data.insert(datum.name.clone());
        }
        let users = (0..api.bodies.len())
            .filter(|&place| api.bodies[place].mentions.iter().flatten().any(|word| data.contains(word)));
        Touched { affected: edited.clone().chain(users).collect(), edited: edited.collect(), data }
    }

    /// Those on the lines that differ. An input that infects one stands at an edge of the change.
    pub fn mutants_at(&self, touched: &Touched, other: &Self) -> Vec<&Mutant> {
        let (catalogue, mut found) = (&self.annotated.catalogue, Vec::new());
        for mutants in catalogue.mutants.chunk_by(|one, next| one.file == next.file) {
            let (file, source) =
                (self.plain.copy.package.workspace_root.join(&mutants[0].file), &catalogue.sources[&mutants[0].file]);
            let there = other.annotated.catalogue.sources.get(&mutants[0].file).map_or("", |source| &source.text);
            let mut surplus = std::collections::HashMap::<&str, isize>::new();
            source.text.lines().for_each(|line| *surplus.entry(line.trim()).or_default() += 1);
            there.lines().for_each(|line| *surplus.entry(line.trim()).or_default() -= 1);
            found.extend(mutants.iter().filter(|mutant| {
                let (number, line) = (mutant.location.0.line, source.line(mutant.location.0.line).trim());
                (surplus.get(line).is_some_and(|&count| count > 0)
                    || touched.data.iter().any(|name| line.contains(name)))
                    && self.api.body_at(&file, number).is_some_and(|body| touched.affected.contains(&body))
            }));
        }
        found
    }
}
