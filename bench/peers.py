"""The benchmark scripts' jobs, as users of DuckDB, Polars and scikit-learn would write them.

    python peers.py duckdb|polars pems|pems-parquet|lanes|weather|sales|accesslog|spenders|allkeys|join|sortfile PATH
    python peers.py sklearn kmeans PATH

Prints the result as CSV, and on standard error the seconds the job took,
leaving out interpreter start-up and imports. DuckDB takes MAKEPARALLEL_MEMORY
for its memory limit, and spills to the temporary folder.

    python peers.py partition PATH FOLDER

Writes the pems files as Parquet, with a folder for each day.
"""
import os
import shutil
import sys
import tempfile
import time

import duckdb
import numpy as np
import polars as pl

PEMS = ["time", "station"] + [f"{m}{i}" for i in range(1, 9) for m in ("flow", "occupancy", "speed")]

ENTRY = r'^(\S+) \S+ \S+ \[([^\]]+)\] "(\w+) (\S+)[^"]*" (\d{3}) (\d+)'
STAMP = "%d/%b/%Y:%H:%M:%S %z"
IDS = [f"id{i}" for i in range(1, 7)]


def binned_means(station, flow, occupancy):
    ends, last = [], 0.0
    for x in np.sort(occupancy[occupancy < 1])[200::200].tolist():
        if x >= last + 0.01:
            last = x
            ends.append(x)
    ends.append(1.0)
    bins = np.searchsorted(ends, occupancy, side="right")
    size = len(ends) + 1
    n = np.bincount(bins, minlength=size)
    with np.errstate(all="ignore"):
        mean = np.bincount(bins, flow, size) / n
        sd = np.sqrt(np.bincount(bins, (flow - mean[bins]) ** 2, size) / (n - 1))
    return [(station, *row) for row in zip(ends, mean.tolist(), sd.tolist(), n.tolist())]


def pems_text(path):
    types = {c: "VARCHAR" if c == "time" else "DOUBLE" if c.startswith("occ") else "INTEGER" for c in PEMS}
    return f"read_csv('{path}/*', header=false, auto_detect=false, columns={types})"


def partition(path, folder):
    rows = f"select strptime(time, '%m/%d/%Y %H:%M:%S')::date as day, * rename (time as timeperiod) from {pems_text(path)}"
    duckdb.sql(f"copy ({rows}) to '{folder}' (format parquet, partition_by (day), overwrite)")


def hourly(groups):
    """Takes (hour, lines, clients, largest, path, statuses), where lines that did not match have no hour."""
    rows = [(clients, largest, path) for hour, _, clients, largest, path, _ in groups if hour is not None]
    return rows + [("skipped", sum(lines for hour, lines, *_ in groups if hour is None))]


def sizes(groups):
    """Takes (rows, groups, large ones), and gives the numbers that allkeys prints."""
    return [(rows, count) for rows, count, _ in groups] + [(sum(large for *_, large in groups),)]


def with_duckdb(job, path, written):
    duckdb.sql("set enable_progress_bar = false; set timezone = 'UTC'")
    if limit := os.environ.get("MAKEPARALLEL_MEMORY"):
        duckdb.sql(f"set memory_limit = '{limit}'; set temp_directory = '{written}.spill'")
    if job == "allkeys":
        cells = f"select count(*) n, sum(v3) v3 from read_csv('{path}') group by {', '.join(IDS)}"
        return sizes(duckdb.sql(f"select n, count(*), count_if(v3 > 99) from ({cells}) group by 1 order by 1").fetchall())
    if job in ("join", "sortfile"):
        query = {
            "join": f"""select p.*, owner, branch from read_csv('{path}/payments.csv') p
                join read_csv('{path}/accounts.csv') using (account)""",
            "sortfile": f"select * from read_csv('{path}') order by customer, order_id",
        }[job]
        duckdb.sql(f"copy ({query}) to '{written}' (format csv, header {job == 'sortfile'})")
        return []
    if job == "accesslog":
        lines = f"read_csv('{path}', header=false, delim='\x01', quote='', auto_detect=false, columns={{'line': 'VARCHAR'}})"
        found = f"select regexp_extract(line, '{ENTRY}', ['client', 'stamp', 'verb', 'path', 'status', 'size']) m from {lines}"
        return hourly(duckdb.sql(f"""select epoch(date_trunc('hour', try_strptime(m.stamp, '{STAMP}'))), count(*), count(distinct m.client),
            max(try_cast(m.size as int)), arg_max(m.path, try_cast(m.size as int)), histogram(m.status)
            from ({found}) group by 1 order by 1""").fetchall())
    rows = f"read_parquet('{path}/*/*.parquet', hive_partitioning=true)" if job == "pems-parquet" else pems_text(path)
    pems = f"{rows} where flow2 is not null"
    if job.startswith("pems"):
        query = f"select station, list(flow2) f, list(occupancy2) o from {pems} group by 1 order by 1"
        groups = duckdb.sql(query).fetchnumpy()
        return [row for s, f, o in zip(*groups.values()) for row in binned_means(int(s), np.asarray(f), np.asarray(o))]
    return duckdb.sql({
        "lanes": f"select station, count(*), avg(flow2), avg(occupancy2) from {pems} group by 1 order by 1",
        "weather": f"""select name, min(t), avg(t), max(t) from read_csv('{path}', header=false, delim=';',
            auto_detect=false, columns={{'name': 'VARCHAR', 't': 'DOUBLE'}}) group by 1 order by 1""",
        "sales": f"""select date[:7], region, count(*), sum(quantity), sum(quantity * unit_price * (1 - discount))
            from read_csv('{path}', types={{'date': 'VARCHAR'}}) group by 1, 2 order by 1, 2""",
        "spenders": f"""select user, round(sum(value), 3) from read_ndjson('{path}') where action = 'buy'
            group by 1 order by 2 desc, 1 limit 100""",
    }[job]).fetchall()


def with_polars(job, path, written):
    c = pl.col
    if job == "accesslog":
        lines = pl.scan_csv(path, has_header=False, separator="\x01", quote_char=None, schema={"line": pl.String})
        found = lines.select(c("line").str.extract_groups(ENTRY)).unnest("line").with_columns(c("6").cast(pl.Int64))
        hours = found.group_by(c("2").str.to_datetime(STAMP).dt.truncate("1h").dt.epoch())
        plan = hours.agg(pl.len(), c("1").n_unique(), c("6").max(), c("4").get(c("6").arg_max()), c("5").value_counts()).sort("2")
        return hourly(plan.collect(engine="streaming").rows())
    if job == "allkeys":
        cells = pl.scan_csv(path).group_by(IDS).agg(c("v3").sum(), n=pl.len())
        return sizes(cells.group_by("n").agg(pl.len(), (c("v3") > 99).sum()).sort("n").collect(engine="streaming").rows())
    if job == "join":
        accounts = pl.scan_csv(f"{path}/accounts.csv").drop("limit")
        pl.scan_csv(f"{path}/payments.csv").join(accounts, on="account").sink_csv(written, include_header=False)
        return []
    if job == "sortfile":
        pl.scan_csv(path).sort("customer", maintain_order=True).sink_csv(written)
        return []
    if job == "weather":
        rows = pl.scan_csv(path, has_header=False, separator=";", schema={"name": pl.String, "t": pl.Float64})
        plan = rows.group_by("name").agg(low=c("t").min(), mean=c("t").mean(), high=c("t").max()).sort("name")
    elif job == "spenders":
        spent = pl.scan_ndjson(path).filter(c("action") == "buy").group_by("user").agg(c("value").sum().round(3))
        plan = spent.sort("value", "user", descending=[True, False]).head(100)
    elif job == "sales":
        revenue = c("quantity") * c("unit_price") * (1 - c("discount"))
        groups = pl.scan_csv(path).group_by(c("date").str.slice(0, 7), "region")
        plan = groups.agg(pl.len(), c("quantity").sum(), revenue=revenue.sum()).sort("date", "region")
    else:
        types = {n: pl.String if n == "time" else pl.Float64 if n.startswith("occ") else pl.Int32 for n in PEMS}
        rows = pl.scan_parquet(path) if job == "pems-parquet" else pl.scan_csv(f"{path}/*", has_header=False, schema=types)
        groups = rows.drop_nulls("flow2").group_by("station")
        if job.startswith("pems"):
            table = groups.agg("flow2", "occupancy2").sort("station").collect(engine="streaming")
            return [row for s, f, o in zip(*table.get_columns()) for row in binned_means(s, f.to_numpy(), o.to_numpy())]
        plan = groups.agg(pl.len(), c("flow2").mean(), c("occupancy2").mean()).sort("station")
    return plan.collect(engine="streaming").rows()


def with_sklearn(job, path, written):
    points = pl.read_csv(path, has_header=False).to_numpy(order="c")
    return KMeans(32, init=points[:32], n_init=1, max_iter=20, tol=0, algorithm="lloyd").fit(points).cluster_centers_


if __name__ == "__main__":
    engine, job, path = sys.argv[1:]
    if engine == "partition":
        sys.exit(partition(*sys.argv[2:]))
    if engine == "sklearn":
        from sklearn.cluster import KMeans  # only here, as it would add to the others' memory
    with tempfile.TemporaryDirectory() as folder:
        written = f"{folder}/rows.csv"  # for the jobs whose rows the engine writes itself
        began = time.perf_counter()
        for row in {"duckdb": with_duckdb, "polars": with_polars, "sklearn": with_sklearn}[engine](job, path, written):
            print(*row, sep=",")
        seconds = time.perf_counter() - began
        if os.path.exists(written):
            with open(written, "rb") as rows:
                shutil.copyfileobj(rows, sys.stdout.buffer)
    print(f"{seconds:.3f}", file=sys.stderr)
