sources:
  pems:                           # the variable
    files: ${PEMS_DIR:-data}/*.gz
    header: false
    columns:
      timeperiod: {type: time, layout: "01/02/2006 15:04:05"}
      station: int
      flow: int
  trips:
    files: lake/trips
    format: csv
  samples:
    files: run-*.dat
    format: binary
    header_size: 128
    record_size: 24
    columns:
      at: {type: int64, layout: unix_us}
      channel: uint16
      volts: {type: float64, offset: 16, byte_order: big}
  rows:
    files: shards/*.db      # optional
    reader: {parts: listParts, read: readPart}
