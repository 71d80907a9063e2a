"""A small team's short memories, with prompts and errors that should bring each one back.

All of it is model-written and model-labelled.
"""

MEMORIES = {
    "refunds.md": "# Refund window\nRefunds close after 14 days. Later ones need finance's approval.",
    "cents.md": "# Money is whole cents\nStore prices as integers in cents. Floats lose pennies.",
    "sessions.md": "# Sessions live in Postgres\nWe moved login sessions out of Redis after the "
    "outage in March.",
    "tests.md": "# Running the tests\nRun the tests with `make test`. The slow ones need Docker.",
    "webhooks.md": "# Stripe webhooks are retried\nStripe sends a webhook again for three days, so "
    "every handler must be idempotent.",
    "times.md": "# Times are UTC\nStore timestamps in UTC, and convert to the customer's timezone "
    "only for display.",
    "images.md": "# Thumbnails\nProduct images are resized by the thumbnail worker, never in the "
    "upload request.",
    "flags.md": "# Feature flags\nNew checkout features ship behind a LaunchDarkly flag.",
    "sharp.md": "# sharp on Alpine\nIf the build says `Could not load the sharp module using the "
    "linuxmusl-x64 runtime`, delete node_modules and install inside the container.",
    "pool.md": "# Connection pool\n`FATAL: sorry, too many clients already` means that a worker "
    "leaked connections. Restart PgBouncer.",
    "commits.md": "# Commit messages\nWrite commit messages in the imperative. Push to a branch "
    "and open a pull request.",
    "email.md": "# Email goes through Postmark\nSend receipts with Postmark templates.",
}
PROMPTS = {
    "let customers ask for a refund after 30 days": "refunds.md",
    "how long is the refund window?": "refunds.md",
    "add a discount column and store the price as a float": "cents.md",
    "cache the login sessions in Redis to speed up the account page": "sessions.md",
    "where do sessions live?": "sessions.md",
    "write a handler for the invoice.paid webhook from Stripe": "webhooks.md",
    "the order timestamps show in the wrong timezone on the history page": "times.md",
    "resize product images when they are uploaded": "images.md",
    "put the new one-click checkout behind a feature flag": "flags.md",
    "send an email receipt when an order ships": "email.md",
}
ERRORS = {
    '/app/node_modules/sharp/lib/sharp.js:113\n  throw new Error(help.join("\\n"));\n  ^\n\n'
    'Error: Could not load the "sharp" module using the linuxmusl-x64 runtime\n'
    "    at Object.<anonymous> (/app/node_modules/sharp/lib/sharp.js:113:9)\n"
    "    at Module._compile (node:internal/modules/cjs/loader:1376:14)\nNode.js v20.11.0": "sharp.md",
    'Traceback (most recent call last):\n  File "/srv/shop/manage.py", line 22, in <module>\n'
    '    main()\n  File "/srv/shop/db.py", line 8, in connect\n    return psycopg.connect(url)\n'
    'psycopg.OperationalError: connection failed: connection to server at "10.0.0.5", port 5432 '
    "failed: FATAL:  sorry, too many clients already": "pool.md",
}
EVERYDAY_PROMPTS = [
    "thanks",
    "run the tests again",
    "please run the slow tests",
    "commit this and push it to a branch",
    "open a pull request",
    "what does this function do?",
    "rename the product variable",
    "add a dark mode to the settings page",
    "upgrade eslint and fix whatever it complains about",
]
EVERYDAY_ERRORS = [
    "bash: pnpm: command not found",
    "make: *** [Makefile:12: test] Error 1",
    "FAILED tests/test_cart.py::test_total - assert 3 == 4\n1 failed, 20 passed in 0.4s",
    "fatal: not a git repository (or any of the parent directories): .git",
    "Error: Cannot find module 'left-pad'\n    at Module._load (node:internal/modules/cjs/loader:9)",
]
