"""The folder's lock, whose file is removed after every use."""

from concurrent.futures import ThreadPoolExecutor

from semcont.core.replacing import undisturbed


def test_no_two_hold_a_folder_at_once(tmp_path):
    def work(_):
        for _ in range(150):
            with undisturbed(tmp_path):
                (tmp_path / "mine").mkdir()
                (tmp_path / "mine").rmdir()

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(work, range(6)))
    assert list(tmp_path.iterdir()) == []
