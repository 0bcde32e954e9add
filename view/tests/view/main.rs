//! Integration tests of the report and the explorer's server. `view/tests/browser` tests the pages themselves.

mod explorer;
mod fixture;
mod plots;
mod report;
