from dataclasses import replace

import pytest

from gbmlbench.errors import InputError

LONG = "algorithm,task,seed,accuracy\na,t1,0,0.5\na,t2,0,0.6\nb,t1,0,0.7\nb,t2,0,0.8\n"
HEADER = "algorithm,task,seed,accuracy\n"


def test_sources_add_algorithms_and_seeds_and_may_repeat_a_run(report_on):
    more = HEADER + "a,t1,0,0.5\na,t1,1,0.7\n"
    (analysis,) = report_on(LONG, more, "task,c\nt2,0.1\nt1,0.2\n").analyses
    assert analysis.metric.name == "accuracy"
    assert analysis.scores.loc["t1"].to_dict() == pytest.approx({"a": 0.6, "b": 0.7, "c": 0.2})
    assert analysis.cells.runs.loc["t1"].tolist() == [2, 1, 1]


def test_a_task_that_one_source_never_ran_is_left_out_and_not_penalised(report_on):
    summary = report_on(LONG, "task,c\nt1,0.2\nt2,0.3\nt3,0.4\n").summary
    assert (summary["left_out"], summary["failures"]["cells"]) == ({"t3": "skipped"}, [])


@pytest.mark.parametrize(
    ("other", "message"),
    [
        (HEADER + "a,t1,0,0.51\n", r"a\.csv and .*b\.csv: a on t1: they have different accuracy"),
        ("task,b\nt2,0.8\n", "b on t2: they both have runs"),
        ("task,c\nt1,85.1\nt2,90.3\n", "fraction and the other in percent"),
        ("algorithm,task,auc\nc,t1,0.5\nc,t2,0.5\n", r"b\.csv has no accuracy"),
        ("task,c\nT1,0.5\nT2,0.5\n", "'t1' and 'T1' differ only in letter case"),
    ],
)
def test_a_conflict_is_refused_by_name(report_on, other, message):
    with pytest.raises(InputError, match=message):
        report_on(LONG, other)


def test_a_folder_merges_with_its_own_runs_file_and_with_published_means(
    results, report_of, tmp_path, no_figures
):
    folder = results()
    folder.runs.to_csv(tmp_path / "runs.csv", index=False)
    (tmp_path / "paper.csv").write_text("task,keel\n" + "".join(f"{task},0.1\n" for task in folder.tasks))
    alone = report_of(folder).summary
    assert report_of(tmp_path / "runs.csv").summary["mean_ranks"] == alone["mean_ranks"]
    merged = report_of(folder, tmp_path / "runs.csv", tmp_path / "paper.csv", per_task_tests=True)
    assert merged.summary["mean_ranks"] == alone["mean_ranks"] | {"keel": 4}
    assert len(merged.analyses[0].runs) == len(folder.runs) + len(folder.tasks)


def test_a_finished_run_replaces_a_pending_one(results, report_of, no_figures):
    done = results()
    waiting = replace(
        done, runs=done.runs.assign(status="pending", accuracy=float("nan")), curves=done.curves[:0]
    )
    assert report_of(waiting, done).summary["pairs"] == report_of(done).summary["pairs"]


def test_one_label_cannot_mean_two_things(results, report_of):
    first, second = results(), results()
    second.algorithms["ucs"].settings["population_size"] = 800
    second.tasks["t03"] = replace(second.tasks["t03"], rows=151)
    with pytest.raises(
        InputError, match=r"(?s)the task t03 has other data.*the algorithm ucs has other settings"
    ):
        report_of(first, second)
