"""Takes an HTML page apart."""

from html.parser import HTMLParser


class Page(HTMLParser):
    """`tags` has each element's name and attributes, and `parents` those of the ones around it."""

    def __init__(self, html):
        super().__init__()
        self.tags, self.parents, self.texts, self.open = [], [], [], []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))
        self.parents.append(list(self.open))
        self.open.append(self.tags[-1])

    def handle_endtag(self, tag):
        while self.open.pop()[0] != tag:
            pass

    def handle_data(self, data):
        self.texts.append(data)
