name: todos
version: 1.0.0
description: An agent that needs no model, and lists a repository's TODO comments
artifacts:
  - kind: provider
    name: todos
    summary: TODO finder
    run: [node, ./agent.mjs]
