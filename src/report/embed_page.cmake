# Writes report_page.inc: page/index.html as a string literal, with its style sheet and its scripts inside it.
set(page ${CMAKE_CURRENT_LIST_DIR}/page)
file(GLOB page_files ${page}/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page_files})
set(script "")
file(READ ${page}/index.html html)
file(READ ${page}/style.css style)

# The modules become one, each after those that it imports, so their top-level names must differ.
foreach(module dom build groups treemap details main)
  file(READ ${page}/${module}.js text)
  string(REGEX REPLACE "\nimport [^;]*;" "" text "${text}")
  string(APPEND script "${text}")
endforeach()

string(REPLACE "<!doctype html>" "" html "${html}") # kReportMark has it.
string(REPLACE "<link rel=\"stylesheet\" href=\"style.css\">" "<style>\n${style}</style>" html "${html}")
string(REPLACE " src=\"main.js\">" ">\n${script}" html "${html}")
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/report_page.new "R\"page(${html})page\"\n")
configure_file(${CMAKE_CURRENT_BINARY_DIR}/report_page.new report_page.inc COPYONLY) # Only if it changed.
