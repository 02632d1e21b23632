// For the class page's script and its tests.

const { configs } = require("@eslint/js");

// TypeScript checks the page's names, and the tests fail on a wrong one of theirs.
module.exports = [configs.recommended, { rules: { "no-undef": "off" } }];
