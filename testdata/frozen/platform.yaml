# A small share of one machine. Groups that do not fit in memory spill to scratch.
engine: local
workers: 4
memory: 1GiB
scratch: ${TMPDIR}
