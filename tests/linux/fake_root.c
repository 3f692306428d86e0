#include "tests/linux/fake_root.h"
#include "host/cli/cli.h"
#include "host/cli/files.h"
#include "host/linux/system/sysfs.h"
#include "tests/unit/unit.h"
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const char *root;

void fake_root_start(void)
{
    static unsigned trees;
    root = xasprintf("%s/%u", scratch_folder(), trees++);
    sys_set_root(root);
}

void fake_root_put(const char *path, const char *line)
{
    char *full = xasprintf("%s%s", root, path);
    for (char *slash = full + strlen(root); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(full, 0700);
        *slash = '/';
    }
    FILE *file = fopen(full, "w");
    assert_non_null(file);
    fprintf(file, "%s\n", line);
    assert_int_equal(fclose(file), 0);
    free(full);
}
