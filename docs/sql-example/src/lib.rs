//! A lending library's queries, some built with sea-query and some in raw SQL.

use rusqlite::{Connection, Params, Result};
use sea_query::{Cond, Expr, ExprTrait, Order, Query, SelectStatement, SqliteQueryBuilder};

pub struct Library(pub Connection);

#[cfg_attr(feature = "mutation", mutandis::mutate(only(rules)))]
impl Library {
    /// The newest two books on the shelf that came out after `year`.
    pub fn new_arrivals(&self, year: i32) -> Result<Vec<String>> {
        self.select(
            Query::select()
                .column("title")
                .from("books")
                .and_where(Expr::col("year").gt(year))
                .and_where(Expr::col("withdrawn").eq(false))
                .order_by("year", Order::Desc)
                .limit(2),
        )
    }

    /// The genres of the books that are short or illustrated, and that someone has borrowed.
    pub fn easy_genres(&self) -> Result<Vec<String>> {
        let is_easy = Cond::any().add(Expr::col("pages").lt(100)).add(Expr::col("illustrated").eq(true));
        let mut query = Query::select();
        query.distinct().column("genre").from("books").cond_where(is_easy);
        query.inner_join("loans", Expr::col(("loans", "book")).equals(("books", "id")));
        query.order_by("genre", Order::Asc);
        self.select(&query)
    }

    /// The two books that have been overdue the longest on `today`.
    pub fn overdue(&self, today: i32) -> Result<Vec<String>> {
        self.texts(
            "SELECT title FROM loans JOIN books ON books.id = loans.book
             WHERE due < ?1 AND returned IS NULL
             ORDER BY due LIMIT ?2",
            (today, 2),
        )
    }

    /// The members who get the newsletter: those who asked for it, or who have borrowed since `day`.
    pub fn readers(&self, day: i32) -> Result<Vec<String>> {
        self.texts(
            "SELECT DISTINCT name FROM members LEFT JOIN loans ON loans.member = members.id
             WHERE subscribed OR lent >= :day
             ORDER BY name",
            &[(":day", &day)],
        )
    }

    fn select(&self, query: &SelectStatement) -> Result<Vec<String>> {
        self.texts(&query.to_string(SqliteQueryBuilder), ())
    }

    fn texts(&self, sql: &str, parameters: impl Params) -> Result<Vec<String>> {
        self.0.prepare(sql)?.query_map(parameters, |row| row.get(0))?.collect()
    }
}
