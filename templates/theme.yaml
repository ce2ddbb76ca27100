# Shared by HTML, PDF and the figures. Typst brings the first font; browsers take the first that they have.
fonts: Libertinus Serif, Linux Libertine O, Charter, Cambria, Georgia, Times New Roman, Liberation Serif
ink: "#1c2430"
muted: "#66707e"
rule: "#9aa2ad"
accent: "#1d5f8f"
tint: "#edf2f7"
alarm: "#fbeee8"
band: "#dce7ef"
shade: "#eaebed"
good: "#237a4b"
bad: "#b4421b"
# Lines for groups: the accent, then colours of Okabe and Ito's colour-blind-safe palette, a grey and a brown.
groups: "#1d5f8f, #d55e00, #009e73, #cc79a7, #e69f00, #1c2430, #56b4e9, #999999, #8a6d00"
