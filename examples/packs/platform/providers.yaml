forge:
  tool: gh
  settings:
    repository: example/{project}
    token: $GH_TOKEN
ci: make
