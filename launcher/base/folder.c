#include "base/folder.h"

#include <dirent.h>
#include <errno.h>

int folder_list(string_list *names, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *path = xvasprintf(format, arguments);
    va_end(arguments);
    struct dirent **entries = NULL;
    int count = scandir(path, &entries, NULL, versionsort);
    int status = count < 0 ? -errno : 0;
    for (int i = 0; i < count; i++) {
        if (entries[i]->d_name[0] != '.')
            string_list_add(names, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    free(path);
    return status;
}
