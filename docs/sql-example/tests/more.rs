//! The same queries, on the rows that the survivors ask for.
#![cfg(feature = "more-rows")]

use lending::Library;
use rusqlite::Connection;

fn library() -> Library {
    let database = Connection::open_in_memory().unwrap();
    database.execute_batch(include_str!("../fixtures/schema.sql")).unwrap();
    database.execute_batch(concat!(include_str!("../fixtures/thin.sql"), include_str!("../fixtures/more.sql"))).unwrap();
    Library(database)
}

#[test]
fn new_arrivals() {
    assert_eq!(library().new_arrivals(2020).unwrap(), ["Salt", "Ferns"]);
    assert_eq!(library().new_arrivals(2022).unwrap(), ["Salt"]);
}

#[test]
fn easy_genres() {
    assert_eq!(library().easy_genres().unwrap(), ["atlas", "nature", "poetry"]);
}

#[test]
fn overdue() {
    assert_eq!(library().overdue(100).unwrap(), ["Salt", "Tides"]);
    assert_eq!(library().overdue(90).unwrap(), ["Salt"]);
}

#[test]
fn readers() {
    assert_eq!(library().readers(50).unwrap(), ["Ada", "Bo", "Cy"]);
}
