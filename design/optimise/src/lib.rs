//! Population and Bayesian optimisers over a box, behind one ask-and-tell interface.
