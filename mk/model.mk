# The register model, and the tests that link the real ring-0 drivers against it.
MODEL_SOURCES := $(wildcard tests/model/*.c tests/model/intel/*.c tests/model/amd/*.c)
RIG_SOURCES := $(MODEL_SOURCES) $(wildcard tests/model/rig/*.c) $(filter %.c,$(call sources,arch/metal))

model_test_SOURCES := $(MODEL_SOURCES)
model_faults_test_SOURCES := $(RIG_SOURCES)
model_machines_test_SOURCES := $(RIG_SOURCES)
