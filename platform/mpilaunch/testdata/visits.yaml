sources:
  visits:
    files: ${INPUT}
    columns:
      at: {type: time, zone: America/Los_Angeles}
