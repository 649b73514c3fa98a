#!/bin/bash
# The sidecar has graded the box. If the arena failed there is no score, and Harbor reports an error.
cp /result/reward.json /logs/verifier/reward.json
