steps:
  - id: try-checkout
    before: deploy
    do: Buy one item on staging with the test card.
