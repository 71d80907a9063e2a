kinds:
  runbook: What to do when something breaks
relations:
  mitigates: Lessens the harm of its target
