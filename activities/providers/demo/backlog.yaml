# The backlog of Pantry, a fictional meal planner, oldest first. The keys are bd's.

- id: pantry-1
  title: Shared household lists
  issue_type: epic
  status: in_progress
  priority: 1
  labels: [sharing]
  assignee: product
  description: |-
    People who shop for one kitchen should see **one list**, kept in step on every phone.

    ## In scope

    - Inviting and removing members
    - Live updates while two people shop

    ## Not in scope

    Sharing recipes in public.
  comments:
    - {author: support, text: "This is the most requested feature, by a distance."}

- id: pantry-1.1
  title: Store lists per household, not per account
  issue_type: task
  status: closed
  priority: 1
  labels: [sharing, backend]
  close_reason: Migrated with no downtime.
  description: |-
    Add `household_id` to lists, and give every existing account a household of one.
  dependencies:
    - {depends_on_id: pantry-1, type: parent-child}

- id: pantry-1.2
  title: Invite a member by link
  issue_type: feature
  status: in_progress
  priority: 1
  labels: [sharing]
  assignee: backend
  acceptance_criteria: A used or expired link says so, and names who to ask for another.
  description: |-
    A link that works once and expires after seven days.
  dependencies:
    - {depends_on_id: pantry-1, type: parent-child}
    - {depends_on_id: pantry-1.1, type: blocks}

- id: pantry-1.3
  title: Tick items off live on every device
  issue_type: feature
  status: open
  priority: 1
  labels: [sharing, sync]
  description: |-
    Two people in different aisles should not both buy the milk.
  dependencies:
    - {depends_on_id: pantry-1, type: parent-child}
    - {depends_on_id: pantry-1.2, type: blocks}

- id: pantry-1.4
  title: Remove a member from a household
  issue_type: task
  status: open
  priority: 2
  labels: [sharing]
  description: |-
    The member keeps their own recipes and loses the shared lists.
  dependencies:
    - {depends_on_id: pantry-1, type: parent-child}
    - {depends_on_id: pantry-1.2, type: blocks}

- id: pantry-2
  title: Shopping list shows onions twice
  issue_type: bug
  status: open
  priority: 1
  labels: [lists]
  acceptance_criteria: Names merge whatever their case or plural.
  description: |-
    Ingredients merge only when their names match exactly.

    1. Plan *French onion soup* and *Dal*.
    2. Open the shopping list.

    | Expected | Actual |
    |---|---|
    | `5 onions` | `4 Onions` and `1 onion` |
  comments:
    - {author: support, text: "Eleven reports this month."}
    - {author: qa, text: "Tomatoes too, so it is not only the trailing s."}

- id: pantry-3
  title: Scaling a recipe asks for 1.33 eggs
  issue_type: bug
  status: open
  priority: 2
  labels: [recipes]
  description: |-
    Scaling from three servings to four multiplies every amount, even of things that come whole.

    > In the demo, the agent asks a question about this issue.
  comments:
    - {author: design, text: "Bakers want the exact figure; everyone else wants a whole egg."}

- id: pantry-4
  title: Grocer checkout times out on large baskets
  issue_type: bug
  status: open
  priority: 0
  labels: [checkout, backend]
  description: |-
    Baskets of more than 60 items are sent one item at a time:

    ```
    POST /basket/items  504 Gateway Timeout  (30.0s)
    ```

    > In the demo, the agent fails on this issue.
  comments:
    - {author: on-call, text: "Worst on Sunday evenings, when people order for the week."}

- id: pantry-5
  title: Import a recipe from a web address
  issue_type: feature
  status: closed
  priority: 1
  labels: [recipes, import]
  close_reason: Shipped in 1.4.
  description: |-
    Read the page's `Recipe` structured data.

- id: pantry-6
  title: Imported recipes lose their section headings
  issue_type: bug
  status: open
  priority: 2
  labels: [import]
  description: |-
    *For the sauce* and *For the dough* become ingredients with no amount.
  dependencies:
    - {depends_on_id: pantry-5, type: discovered-from}

- id: pantry-7
  title: Sort the list by aisle
  issue_type: feature
  status: open
  priority: 2
  labels: [lists]
  acceptance_criteria: A user can reorder the aisles, and the order is remembered.
  description: |-
    Group items as a shop does: produce, dairy, tins, frozen.
  dependencies:
    - {depends_on_id: pantry-8, type: blocks}

- id: pantry-8
  title: Give every ingredient a category
  issue_type: task
  status: hooked
  priority: 2
  labels: [data]
  assignee: data
  description: |-
    About 400 of the 2,100 ingredients have none.

- id: pantry-9
  title: Keep the list usable offline
  issue_type: feature
  status: in_progress
  priority: 1
  labels: [sync, mobile]
  assignee: mobile
  description: |-
    Shops have poor signal. Queue ticks locally and send them later.
  comments:
    - {author: qa, text: "Ticks survive flight mode, but not yet a restart of the app."}

- id: pantry-10
  title: Week starts on Sunday in every country
  issue_type: bug
  status: closed
  priority: 2
  labels: [planner, i18n]
  close_reason: The planner now follows the locale.
  description: |-
    The planner ignores the locale's first day of the week.

- id: pantry-11
  title: Switch between metric and US units
  issue_type: feature
  status: open
  priority: 2
  labels: [recipes, i18n]
  description: |-
    Convert on display and store what the author wrote. Cups of flour need a density.

- id: pantry-12
  title: Show nutrition per serving
  issue_type: feature
  status: blocked
  priority: 3
  labels: [recipes, data]
  description: |-
    Energy, protein, fat and carbohydrate under each recipe.
  comments:
    - {author: legal, text: "Waiting for the terms of the nutrition data licence."}

- id: pantry-13
  title: Screen readers skip the tick boxes
  issue_type: bug
  status: open
  priority: 1
  labels: [accessibility, lists]
  acceptance_criteria: The whole list can be ticked off with a keyboard alone.
  description: |-
    Each box is a `div` with a click handler. Use a real `<input type="checkbox">` with a label.

- id: pantry-14
  title: Scan a barcode to add an item
  issue_type: feature
  status: deferred
  priority: 3
  labels: [mobile]
  description: |-
    Useful when the last of something goes in the bin.
  comments:
    - {author: product, text: "After shared lists."}

- id: pantry-15
  title: Release checklist
  issue_type: chore
  status: pinned
  priority: 2
  labels: [release]
  description: |-
    - [ ] Migrations run on a copy of production
    - [ ] Offline list tried on a real phone
    - [ ] Release notes sent to support

- id: pantry-16
  title: Planner test fails around midnight
  issue_type: bug
  status: open
  priority: 3
  labels: [tests]
  description: |-
    `TestPlanToday` reads the clock twice. Pass the time in.

- id: pantry-17
  title: Resize recipe photos on upload
  issue_type: chore
  status: closed
  priority: 2
  labels: [performance]
  close_reason: Photos are now stored in three sizes.
  description: |-
    Recipe pages download photos at full camera size.

- id: pantry-18
  title: Reminder emails land in spam
  issue_type: bug
  status: blocked
  priority: 1
  labels: [email]
  description: |-
    The sending domain has no DKIM record.
  comments:
    - {author: on-call, text: "The DNS change is with the registrar."}

- id: pantry-19
  title: Keep the screen on while cooking
  issue_type: feature
  status: open
  priority: 3
  labels: [mobile]
  description: |-
    Hold a wake lock while a recipe's steps are open.

- id: pantry-20
  title: Export all my data
  issue_type: feature
  status: open
  priority: 2
  labels: [privacy]
  description: |-
    One archive with recipes, plans and lists as JSON.

- id: pantry-21
  title: Suggest meals from what is in the cupboard
  issue_type: feature
  status: deferred
  priority: 4
  labels: [planner]
  description: |-
    Rank recipes by how little there is left to buy.
  dependencies:
    - {depends_on_id: pantry-8, type: blocks}
