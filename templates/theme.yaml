# Shared by HTML, PDF and the figures. Typst brings the first font; browsers take the first that they have.
fonts: Libertinus Serif, Linux Libertine O, Charter, Cambria, Georgia, Times New Roman, Liberation Serif
ink: "#1c2430"
muted: "#66707e"
rule: "#9aa2ad"
accent: "#1d5f8f"
tint: "#edf2f7"
band: "#dce7ef"
shade: "#eaebed"
good: "#237a4b"
bad: "#b4421b"
