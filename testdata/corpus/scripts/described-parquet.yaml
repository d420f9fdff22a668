# The files that described.yaml reads, as DuckDB writes them with a folder for each day.
sources:
  pems:
    files: ${INPUT}
    format: parquet
