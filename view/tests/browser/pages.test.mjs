// One process, so that both pages share their runs.

import "./report.mjs";
import "./explorer.mjs";
