"""Time dialogkit beside its baselines, and print Markdown tables. `make bench` runs this.

    DIALOGKIT_DATA=FOLDER python benchmarks/bench.py TRACKER RETRIEVER [PART...]

The folder holds multiwoz21.zip and simmc_fashion.zip, and the models are the defaults trained on them. Every
measurement is a process of its own, on test data. PART is any of: tracking training retrieval scaling accuracy.
"""

import json
import multiprocessing
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import dialogkit
from dialogkit.registry.store import open_model

HERE = Path(__file__).parent


class Bench:
    def __init__(self, tracker, retriever, data, scratch):
        folders = open_model(tracker, "tracker"), open_model(retriever, "retriever")
        self.tracker, self.retriever = (folder.path for folder in folders)
        self.encoder = folders[0].config.settings["encoder"]
        self.multiwoz, self.simmc, self.scratch = data / "multiwoz21.zip", data / "simmc_fashion.zip", scratch

    def run(self, *arguments, **environment):
        """A Python process's last line of JSON, with its wall time and peak memory."""
        environment = os.environ | {"DIALOGKIT_HOME": str(self.scratch / "home")} | environment
        with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
            start = time.perf_counter()
            process = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=out, stderr=err, env=environment)
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - start
            out.seek(0), err.seek(0)
            if status:
                sys.exit(err.read().decode())
            last = out.read().rstrip().rpartition(b"\n")[2]
        printed = json.loads(last) if last.startswith(b"{") else {}
        return printed | {"seconds": seconds, "mb": usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)}

    def command(self, *arguments, **environment):
        return self.run("-m", "dialogkit", *arguments, **environment)

    def ours(self, *arguments):
        return self.run(HERE / "cases.py", *arguments)

    def baseline(self, case, *arguments):
        return self.run(HERE / "baseline.py", case, self.encoder, *arguments, HF_HUB_OFFLINE="1")

    def write_inputs(self):
        multiwoz, simmc = dialogkit.load_corpus(self.multiwoz), dialogkit.load_corpus(self.simmc)
        test = [
            {"id": d.id, "turns": [{"user": t.user, "system": t.system} for t in d.turns]}
            for d in multiwoz.split("test")
        ]
        turns = [turn for dialogue in test for turn in dialogue["turns"]]
        dialogues = {"test": test, "tenth": test[:100], "one": [{"turns": turns[:1]}]}
        dialogues |= {f"long{count}": [{"turns": turns[:count]}] for count in (200, 2000)}
        files = {f"{name}.jsonl": map(json.dumps, lines) for name, lines in dialogues.items()}
        shop = list(dict.fromkeys(t.system for d in simmc.split("test") + simmc.split("train") for t in d.turns))
        others = (
            said for split in multiwoz.splits.values() for d in split for t in d.turns for said in (t.system, t.user)
        )
        replies = [text for text in dict.fromkeys([*shop, *others]) if text and text == " ".join(text.split())]
        files |= {f"pool{count}.txt": replies[:count] for count in (500, 5000, 100_000)}
        files["requests.txt"] = random.Random(0).sample([t.user for d in simmc.split("test") for t in d.turns], 200)
        for name, lines in files.items():
            (self.scratch / name).write_text("\n".join(lines), "utf-8")

    def tracking(self):
        test, one = self.scratch / "test.jsonl", self.scratch / "one.jsonl"
        live, base = self.ours("live", self.tracker, test), self.baseline("live", test)
        row("One live turn, Python", live, base, "turn", "ms")
        row("The same exchanges as turn 5", live, None, "turn_5", "ms")
        row("The same exchanges as turn 200", live, None, "turn_200", "ms")
        served = self.ours("http", self.tracker, self.retriever, test, *self._pool(500))
        row("One live turn, HTTP, client included", served | {"mb": None}, base, "turn", "ms")
        for title, file in (
            ("`track`, MultiWOZ test set, whole command", test),
            ("`track`, start to first answer", one),
        ):
            row(title, self.command("track", file, "--model", self.tracker, "--json"), self.baseline("track", file))
        row("`--help`", self.command("--help") | {"mb": None}, None)

    def training(self):
        ours, base = (
            self.ours("train", self.encoder, self.multiwoz),
            self.baseline("train", self.scratch / "test.jsonl"),
        )
        row("Training", ours, base, "turns_per_second", "turns/s")

    def _pool(self, count):
        return self.scratch / f"pool{count}.txt", self.scratch / "requests.txt"

    def retrieval(self):
        saved, pool = self.scratch / "vectors.pt", self._pool(5000)
        ours, base = self.ours("pool", self.retriever, *pool), self.baseline("pool", *pool, saved)
        row("Encoding 5,000 replies", ours, base, "encode")
        row("One query, 5,000 cached replies, Python", ours, base, "query", "ms")
        served = self.ours("http", self.tracker, self.retriever, self.scratch / "test.jsonl", *pool)
        row("One query, 5,000 cached replies, HTTP", served | {"mb": None}, base, "query", "ms")
        first = self.command("retrieve", "How much is it?", "--pool", pool[0], "--model", self.retriever, "--json")
        row("`retrieve`, start to first answer, cached pool", first, self.baseline("first_reply", saved))
        large = self.ours("pool", self.retriever, *self._pool(100_000))
        row("Encoding 100,000 replies", large, None, "encode")
        row("One query, 100,000 cached replies", large, None, "query", "ms")
        found = self.ours("shortlist", self.retriever, self._pool(100_000)[0], self.simmc)
        line = "| R@1 among 100,000, {turns} turns | {fast:.1f} | {full:.1f} exhaustive | same top: {same:.1f}% | |"
        print(line.format_map(found))

    def scaling(self):
        for title, name in (
            ("100 dialogues", "tenth"),
            ("a dialogue of 200 turns", "long200"),
            ("a dialogue of 2,000 turns", "long2000"),
        ):
            row(
                f"`track`, {title}",
                self.command("track", self.scratch / f"{name}.jsonl", "--model", self.tracker, "--json"),
                None,
            )
        values = self.ours("values", self.tracker, self.scratch / "test.jsonl")
        for count in (1000, 10_000):
            row(f"Loading, with {count:,} values added", values, None, f"load_{count}")
            row(f"One live turn, with {count:,} values added", values, None, f"turn_{count}", "ms")

    def accuracy(self):
        cases = ((self.tracker, self.multiwoz, ("jga", "joint_ece")), (self.retriever, self.simmc, ("r@1", "ece")))
        for model, data, names in cases:
            fast, exact = (
                self.command("evaluate", data, "--model", model, "--json", DIALOGKIT_RUNNER=r)
                for r in ("onnx", "torch")
            )
            for name in names:
                ours, theirs = fast["scores"][name], exact["scores"][name]
                print(f"| Test {name}, against torch fp32 | {ours:.2f} | {theirs:.2f} | {ours - theirs:+.2f} | |")
            row(f"`evaluate` on {data.stem}, against torch fp32", fast, exact)


def row(title, ours, baseline, field="seconds", unit="s"):
    cells = [f"{side[field]:.3g} {unit}" if side else "" for side in (ours, baseline)]
    gain = f"{(baseline[field] / ours[field]) ** (-1 if unit.endswith('/s') else 1):.1f}x" if baseline else ""
    memory = " / ".join(f"{side['mb']:,.0f}" for side in (ours, baseline) if side and ours["mb"])
    print(f"| {title} | {cells[0]} | {cells[1]} | {gain} | {memory} |", flush=True)


if __name__ == "__main__":
    if "DIALOGKIT_DATA" not in os.environ or len(sys.argv) < 3:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(sys.argv[1], sys.argv[2], Path(os.environ["DIALOGKIT_DATA"]), Path(folder))
        # In a process of its own: a child's peak memory starts from its parent's.
        writer = multiprocessing.Process(target=bench.write_inputs)
        writer.start()
        writer.join()
        print("| Case | dialogkit | Baseline | Gain | Peak MB |\n| --- | --- | --- | --- | --- |")
        for part in sys.argv[3:] or ("tracking", "training", "retrieval", "scaling", "accuracy"):
            getattr(bench, part)()
