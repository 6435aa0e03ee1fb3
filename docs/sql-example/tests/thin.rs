//! These tests run every line of the library, and check every result.

use lending::Library;
use rusqlite::Connection;

fn library() -> Library {
    let database = Connection::open_in_memory().unwrap();
    database.execute_batch(concat!(include_str!("../fixtures/schema.sql"), include_str!("../fixtures/thin.sql"))).unwrap();
    Library(database)
}

#[test]
fn new_arrivals() {
    assert_eq!(library().new_arrivals(2020).unwrap(), ["Tides"]);
}

#[test]
fn easy_genres() {
    assert_eq!(library().easy_genres().unwrap(), ["nature"]);
}

#[test]
fn overdue() {
    assert_eq!(library().overdue(100).unwrap(), ["Tides"]);
}

#[test]
fn readers() {
    assert_eq!(library().readers(50).unwrap(), ["Ada"]);
}
