//! Reports, plots and the live explorer of bodyshop.
