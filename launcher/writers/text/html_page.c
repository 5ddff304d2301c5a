#include "writers/text/html_page.h"

#include "writers/text/escape.h"

static const char stylesheet[] =
    ":root{color-scheme:light dark;--page:#f5f6f8;--card:#fff;--text:#1c2128;--muted:#5d6673;"
    "--line:#dde1e7;--accent:#2563c9;--good:#187a3c;--bad:#c62a2f;--warning:#946000}\n"
    "@media(prefers-color-scheme:dark){:root{--page:#111419;--card:#1a1f26;--text:#e3e7ed;"
    "--muted:#98a2b0;--line:#303844;--accent:#6fa8ff;--good:#56c87c;--bad:#ff7d7d;"
    "--warning:#e5b043}}\n"
    "*{box-sizing:border-box}\n"
    "body{margin:0;background:var(--page);color:var(--text);"
    "font:15px/1.5 system-ui,-apple-system,'Segoe UI',sans-serif}\n"
    "main,footer{max-width:1080px;margin:auto;padding:24px 16px;overflow-wrap:anywhere}\n"
    "footer{padding-top:0;color:var(--muted);font-size:13px}\n"
    "h1{font-size:24px;margin:8px 0 16px}h2{font-size:18px;margin:0 0 4px}\n"
    "h3{font-size:15px;margin:20px 0 4px}p{margin:6px 0}\n"
    "a{color:var(--accent);text-decoration:none}a:hover{text-decoration:underline}\n"
    "code{font:13px ui-monospace,Menlo,Consolas,monospace}summary{cursor:pointer}\n"
    ".card{background:var(--card);border:1px solid var(--line);border-radius:10px;"
    "padding:16px 20px;margin:16px 0}\n"
    ".facts{display:flex;flex-wrap:wrap;gap:8px 32px;margin:8px 0}\n"
    ".facts dt{color:var(--muted);font-size:12px}.facts dd{margin:0}\n"
    ".badge{border:1px solid;border-radius:1em;padding:0 8px;font-size:12px;white-space:nowrap}\n"
    ".notice{border-left:3px solid var(--warning);background:var(--card);padding:8px 14px;"
    "margin:8px 0}.notice.bad{border-color:var(--bad)}\n"
    ".legend{color:var(--muted);font-size:13px}.scroll{overflow-x:auto}\n"
    "table{border-collapse:collapse;width:100%;margin:8px 0;overflow-wrap:break-word}\n"
    "th,td{padding:5px 10px;text-align:left;border-bottom:1px solid var(--line)}\n"
    "th{color:var(--muted);font-size:12px;font-weight:600;white-space:nowrap}\n"
    "th:first-child,td:first-child{padding-left:0}tbody tr:last-child td{border:0}\n"
    ".number{text-align:right;white-space:nowrap;font-variant-numeric:tabular-nums}\n"
    "svg{vertical-align:middle}svg text{fill:currentColor;font-size:12px}\n"
    ".strong{font-weight:600}.muted{color:var(--muted)}.good{color:var(--good)}\n"
    ".bad{color:var(--bad)}.warning{color:var(--warning)}\n";

void html_page_begin(FILE *stream, const char *title, const char *style)
{
    fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
          "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n",
          stream);
    html_element(stream, "title", NULL, title);
    fprintf(stream, "<style>\n%s%s</style>\n</head>\n<body>\n<main>\n", stylesheet,
            style ? style : "");
    html_element(stream, "h1", NULL, title);
}

void html_page_end(FILE *stream)
{
    fputs("</main>\n<footer>perfwrap " PERFWRAP_VERSION "</footer>\n</body>\n</html>\n", stream);
}

void html_element(FILE *stream, const char *tag, const char *classes, const char *text)
{
    if (classes)
        fprintf(stream, "<%s class=\"%s\">", tag, classes);
    else
        fprintf(stream, "<%s>", tag);
    escape_html(stream, text);
    fprintf(stream, "</%s>\n", tag);
}

void html_fact(FILE *stream, const char *name, const char *value)
{
    if (!value)
        return;
    fputs("<div>", stream);
    html_element(stream, "dt", NULL, name);
    html_element(stream, "dd", NULL, value);
    fputs("</div>\n", stream);
}
