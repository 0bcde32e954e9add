//! Tests of the design space, Φ and the searches, on made-up robots and analytic models.

mod constraints;
mod fixtures;
mod goals;
mod models;
mod parts;
mod phi;
mod redesign;
mod search;
