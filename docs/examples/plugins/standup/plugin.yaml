name: standup
version: 1.0.0
description: Sums up each project for the morning meeting
capabilities: [projects.list, issues.list, dispatch.list]
artifacts:
  - kind: command
    name: standup
    summary: Show what is ready and what agents are working on
    file: standup.wasm
