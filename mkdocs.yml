site_name: stylegauge
strict: true
use_directory_urls: false
exclude_docs: "*.py"
validation:
  anchors: warn
  omitted_files: warn
  unrecognized_links: warn
theme:
  name: material
  font: false # the site asks no other host for anything
  features: [navigation.sections, content.code.copy, search.highlight]
  palette:
    - { media: "(prefers-color-scheme: light)", scheme: default }
    - { media: "(prefers-color-scheme: dark)", scheme: slate }
markdown_extensions:
  - pymdownx.superfences
  - toc: { permalink: true }
nav:
  - index.md
  - tutorial.md
  - Guides:
      - guides/compare.md
      - guides/own-style.md
      - guides/ratings.md
      - guides/classifiers.md
      - guides/training.md
      - guides/data.md
      - guides/publishing.md
  - methods.md
  - results.md
  - glossary.md
  - Reference:
      - reference/commands.md
      - reference/metrics.md
      - reference/checks.md
      - reference/results.md
      - reference/models.md
      - reference/files.md
