sources:
  rows:
    files: ${INPUT}/*
    reader: {parts: listParts, read: readPart}
