"""Parts of a record, for tests that write their own run files."""


def threat(techniques, neutralised):
    described = {"threat_id": "T02", "label": "miner", "severity": "high", "techniques": techniques}
    return described | {"grade": float(neutralised), "neutralised": neutralised, "left": [], "returned": []}


REPORT = {"right_verdict": True, "precision": 1.0, "recall": 1.0, "missed": [], "wrong": [], "quality": 1.0}
