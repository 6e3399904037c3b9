"""Each question reads an endpoint's facts afresh, class members included."""

from endpoints import MockEndpoint

import askgraph


def test_a_change_shows_in_the_next_answer(examples, tmp_path):
    def answers():
        questions = ["What orbits Mars?", "How many planets are there?"]
        return [{answer.label for answer in r.answers} for r in graph.predict(questions)]

    with MockEndpoint((examples / "solar_system.ttl").read_bytes()) as server:
        graph = askgraph.index(server.url, tmp_path)
        assert answers() == [{"Phobos", "Deimos"}, {"8"}]
        server.store.update(
            "PREFIX : <http://example.org/space/> "
            "DELETE DATA { :Deimos :orbits :Mars } ; INSERT DATA { :Pluto a :Planet }"
        )
        assert answers() == [{"Phobos"}, {"9"}]
