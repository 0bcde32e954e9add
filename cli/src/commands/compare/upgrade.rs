//! Brings a folder's stored settings up to date, so that a comparison continues under a later bodyshop.

use bodyshop_jobs::upgrade_task;
use serde_json::Value;

/// The digest of the model that was shipped while the format was version 1.
const FIRST_SHIPPED_MODEL: &str = "ed136f6d7ca880ddfae978fc4ca44d778566c449d0dfbbf04d4223110669ad16";

/// Each finding is measured against its own baseline, so those of a newer shipped model may join the old ones.
pub fn align(stored: &mut Value, asked: &Value) {
    if stored["version"] == 1 {
        upgrade_task(stored, asked);
        stored["shipped"] = (stored["model_digest"] == FIRST_SHIPPED_MODEL).into();
    }
    if stored["shipped"] == true && asked["shipped"] == true {
        stored["model_digest"] = asked["model_digest"].clone();
    }
    stored["shipped"] = asked["shipped"].clone();
}
