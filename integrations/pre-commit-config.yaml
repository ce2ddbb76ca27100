# Copy to .pre-commit-config.yaml, and run `pre-commit install` where reportgen is installed.
repos:
  - repo: local
    hooks:
      - id: reportgen-check
        name: reportgen check
        entry: reportgen check analyses
        language: system
        # A spec's data may be anywhere, and a deleted file matches no pattern.
        always_run: true
        pass_filenames: false
