# Copy to .github/workflows/reports.yml. It expects specs in analyses/, their stored results in outputs/,
# and reportgen in requirements.txt.
name: Reports

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  reports:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
          cache: pip
      - id: install
        run: pip install --requirement requirements.txt

      # First, while outputs/ still holds what was committed.
      - name: Check the claims and the stored results
        run: reportgen check analyses --junit reports/junit.xml --markdown "$GITHUB_STEP_SUMMARY"

      # Also after a failed check, since the new reports show what changed.
      - name: Write the reports
        if: ${{ !cancelled() && steps.install.outcome == 'success' }}
        run: reportgen run analyses --out reports
      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: reports
          path: reports/
