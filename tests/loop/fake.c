#include "tests/loop/fake.h"
#include "host/load/load.h"
#include "tests/unit/unit.h"
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

struct fake *fake;

struct fake_job *fake_job(void)
{
    return &fake->jobs[fake->job_count];
}

void fake_note(char call)
{
    nf_append(fake_job()->calls, sizeof fake_job()->calls, "%c", call);
}

bool fake_suffers(enum fake_mishap mishap)
{
    return fake->box.mishap == mishap && fake->box.mishap_job == fake->job_count;
}

static const struct nf_run *read_back(void)
{
    static struct results results;
    struct nf_error error;
    results_free(&results);
    results = (struct results){0};
    struct input input = {.path = "log", .text = fake->log, .end = fake->log + fake->log_size};
    assert_true(read_log(&input, &results, &error));
    assert_int_equal(results.run_count, 1);
    results_summarise(&results);
    return results.runs;
}

/* In a process of its own, as the loop keeps state. */
static void measure(const struct nf_plan *plan)
{
    int status = -1;
    if (fork() == 0) {
        signal(SIGSEGV, SIG_DFL);
        fake->outcome = nf_measure(plan, fake_catalogue(), &fake->error);
        _exit(0);
    }
    wait(&status);
    assert_int_equal(status, 0);
}

const struct nf_run *fake_measure(struct fake_box box, const char *words)
{
    static struct nf_plan plan;
    if (!fake)
        fake = mmap(NULL, sizeof *fake, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    memset(fake, 0, sizeof *fake);
    fake->box = box;
    plan.count = plan.used = 0;
    assert_true(nf_plan_add(&plan, words, strlen(words), "the test", &fake->error));
    measure(&plan);
    return read_back();
}
