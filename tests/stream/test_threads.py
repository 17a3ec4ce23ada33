from threadpoolctl import threadpool_info, threadpool_limits

import adwatch


def pool_sizes():
    return {pool["num_threads"] for pool in threadpool_info()}


def test_the_library_works_on_one_thread_and_gives_a_program_its_pools_back(tmp_path):
    during = []

    def ads():
        during.append(pool_sizes())
        yield {"id": "a", "text": "Hi, I'm Mia. In town this week."}

    with adwatch.Monitor(tmp_path / "state") as monitor, threadpool_limits(2):
        monitor.process(ads())
        adwatch.enrich(ads())
        assert all(1 in sizes for sizes in during) and len(during) == 2
        assert pool_sizes() == {2}
