"""Small exports in the layouts of Shopify and WooCommerce."""

import csv
import io

import openpyxl
from openpyxl.chart import BarChart, Reference
from openpyxl.styles import Font

SHOPIFY = (
    "Handle,Title,Body (HTML),Tags,Option1 Value,Variant SKU,Variant Price,Length,Level,SEO Title\n"
    'kettle,Copper Kettle,"<p>Copper kettle.</p>\n<ul>\n<li>2 litres</li>\n</ul>",'
    '"copper, whistling",Red,00123,19.90,,,\n'
    "kettle,,,,Blue,00124,19.90,,,\n"
    'skis,Touring Skis,<p>Ash &amp; glass fibre.</p>,touring,"One size",T-1,149.00,180 cm,Beginner,\n'
    "stool,Café Stool,<p>Three legs.</p>,,One size,S-1,45,,,Old title\n"
)
WOOCOMMERCE = (
    'ID,Type,SKU,Name,"Is featured?","Short description",Description,"Length (in)","Regular price",Tags\r\n'
    '11,variable,00123,"Wool throw",0,"Warm.\\nSoft.","<p>Wool&nbsp;throw.</p>\\n<ul>\\n<li>Dry clean</li>\\n</ul>",70,'
    '19.90,"sofas\\, chairs, wool"\r\n'
    '12,variation,00124,"Wool throw - Grey",0,,,70,19.90,\r\n'
    '13,simple,p-1,"Tin plate",0,,"Enamelled tin.",.5,4,tin\r\n'
)


def cells_of(content, separator=","):
    return list(csv.reader(io.StringIO(content, newline=""), delimiter=separator))


def workbook_of(content):
    """As a shop's owner keeps it: under a title, with formats, a formula and a chart, beside another sheet."""
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Products")
    sheet.append(["Spring range"])
    header, *rows = cells_of(content)
    sheet.append([*header, "Letters"])
    price = next(place for place, name in enumerate(header, 1) if "price" in name.lower())
    for number, row in enumerate(rows, 3):
        sheet.append([*(cell or None for cell in row), f"=LEN(C{number})"])
        sheet.cell(number, price, float(row[price - 1])).number_format = "0.00"
    for cell in (*sheet[2], *sheet["C"]):
        cell.font = Font(bold=True)
    chart = BarChart()
    chart.add_data(Reference(sheet, price, 3, price, 5))
    sheet.add_chart(chart)
    book.save(file)
    return file.getvalue()


def changed_cells(before, after):
    """By name, of the sheet Products, those whose value differs. Nothing else may."""
    old, new = (openpyxl.load_workbook(io.BytesIO(content)) for content in (before, after))
    assert new.sheetnames == old.sheetnames and list(new.active.values) == list(old.active.values)
    pairs = [(old["Products"][cell.coordinate], cell) for row in new["Products"].rows for cell in row]
    kept = [(was, now) for was, now in pairs if was.value is not None]
    assert all((was.number_format, was.font.b) == (now.number_format, now.font.b) for was, now in kept)
    return {now.coordinate: now.value for was, now in pairs if was.value != now.value}
