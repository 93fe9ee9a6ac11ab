name: forecast
version: 1.0.0
description: Works out how long a backlog will take
artifacts:
  - kind: panel
    name: forecast
    summary: Backlog forecast
    file: forecast.html
