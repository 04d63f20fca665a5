from concurrent.futures import ThreadPoolExecutor

from tests.portal.sessions.sleeper import APP
from tests.services.programs import Programs
from tests.services.waiting import wait_for

MORE_THAN_THE_WORKER_HAS_THREADS = 26


def test_a_hung_cluster_delays_no_launch_on_another(start_portal, slurm, tmp_path):
    hung, sound = Programs(tmp_path / "hung"), Programs(tmp_path / "sound")
    hang = tmp_path / "hang"
    hang.touch()
    for name in ("sbatch", "squeue"):
        hung.replace(name, f"while [ -e {hang} ]; do sleep 1; done; exit 1")
    clusters = {"hung": hung.cluster_file(slurm), "sound": sound.cluster_file(slurm)}
    portal = start_portal(clusters, {"SLIPWAY_SUBMIT_SECONDS": "3600"})
    portal.import_app("sleeper", APP)

    def launch(cluster):
        return portal.api("POST", "sessions", json={"app": "sleeper", "cluster": cluster}).json()

    def state(session):
        return portal.api("GET", f"sessions/{session['id']}").json()["state"]

    try:
        stuck = [launch("hung")]
        with ThreadPoolExecutor(8) as clicks:
            stuck += clicks.map(launch, ["hung"] * MORE_THAN_THE_WORKER_HAS_THREADS)
        session = launch("sound")
        wait_for(lambda: state(session) == "running")
        assert set(map(state, stuck)) == {"submitting"}
    finally:
        hang.unlink()
        slurm.cancel_all()
