#include <gmock/gmock.h>

#include "support/program.h"

namespace workings {
namespace {

using namespace test;
using testing::HasSubstr;
using testing::StartsWith;
using CourseCommands = ProgramTest;

TEST_F(CourseCommands, EachCommandWritesEachKindOfFile) {
  output("train iris.csv --hidden 2 --epochs 1 -o m");
  const std::map<std::string, std::string> signatures{
      {"pdf", "%PDF"}, {"png", "\x89PNG"}, {"svg", "<?xml"}, {"gif", "GIF89a"}, {"xlsx", "PK"}};
  for (const std::string command :
       {"explain m iris.csv --row 1", "lesson neuron", "exercise mlp"}) {
    for (const auto& [extension, signature] : signatures) {
      output(command + " -o sheet." + extension);
      EXPECT_THAT(folder.read("sheet." + extension), StartsWith(signature)) << command;
    }
  }
  EXPECT_TRUE(folder.has("sheet.key.gif"));
  EXPECT_THAT(run("lesson neuron -o sheet.docx").err, HasSubstr(".xlsx"));
}

TEST_F(CourseCommands, ASourceCanBeCopiedAndPassedBack) {
  folder.write("mine.json", output("exercise svm-linear --source"));
  EXPECT_EQ(output("exercise mine.json --seed 3"), output("exercise svm-linear --seed 3"));
  EXPECT_NE(output("exercise mine.json --seed 3"), output("exercise mine.json --seed 4"));
  EXPECT_THAT(run("lesson mine.json").err, HasSubstr("is for 'workings exercise'"));
  EXPECT_EQ(run("exercise mine.json -o mine.json").status, 2);
}

TEST_F(CourseCommands, AStudentKeepsTheirNumbersWhoeverElseIsOnTheRoster) {
  folder.write("all.csv", "Name,Email\nStudent A,a@example.org\n../B,b@example.org\nstudent a,\n");
  folder.write("late.txt", "../B\n");
  const Json all = json("exercise mlp --roster all.csv --format txt -o all")["sheets"];
  ASSERT_EQ(all.size(), 3);
  EXPECT_EQ(all[1]["output"], "all/sheets/_.._B.mlp-0.txt");
  EXPECT_EQ(all[2]["student"], "student a (2)");
  EXPECT_NE(all[0]["seed"], all[2]["seed"]);
  output("exercise mlp --roster late.txt --format txt -o late");
  EXPECT_EQ(folder.read("late/keys/_.._B.mlp-0.key.txt"),
            folder.read("all/keys/_.._B.mlp-0.key.txt"));
  EXPECT_NE(json("exercise mlp --roster late.txt --seed 1 -o late")["sheets"][0]["seed"],
            all[1]["seed"]);
}

TEST_F(CourseCommands, RostersAsSchoolsExportThem) {
  const std::pair<const char*, const char*> rosters[] = {
      {"机器学习名单\n学号,姓名,班级\n1,甲,一班\n2,乙,一班\n", "1 甲"},
      {"Student,ID,Section\nPoints Possible,,\nA,1,x\nB,2,x\n", "A 1"},
      {"Email,Score\na@example.org,45\nb@example.org,50\n", "a@example.org"},
      {"Student Name,Course Name\nA,ML\nB,ML\n", "A"}};
  for (const auto& [text, first] : rosters) {
    folder.write("roster.csv", text);
    const Json sheets = json("exercise mlp --roster roster.csv --format txt -o week3.1")["sheets"];
    EXPECT_EQ(sheets.size(), 2) << text;
    EXPECT_EQ(sheets[0]["student"], first);
  }
  folder.write("list.txt", "Last, First\nSingle\n");
  EXPECT_EQ(json("exercise mlp --roster list.txt -o week4")["sheets"][0]["student"], "Last, First");
}

TEST_F(CourseCommands, ALessonSetAsHomeworkLosesItsCaptions) {
  folder.write("xor.json", output("lesson xor --source"));
  EXPECT_THAT(output("lesson xor.json"), HasSubstr("(0, 1, 1, 0)"));
  EXPECT_THAT(output("exercise xor.json"), testing::Not(HasSubstr("(0, 1, 1, 0)")));
}

TEST_F(CourseCommands, MarkingPassesOverNoStudentAndReplacesOnlyMarks) {
  shell("mkdir -p in/a");
  output("exercise mlp -o in/a/sheet.xlsx");
  folder.write("in/b.ods", "PK");
  for (int again = 0; again < 2; ++again)
    EXPECT_THAT(run("mark in -o in/marks.csv").err, HasSubstr("1 of the 3 files"));
  EXPECT_EQ(run("mark in -o iris.csv").status, 2);
}

TEST_F(CourseCommands, KeysGetFullMarksAndBlanksNone) {
  folder.write("roster.txt", "=1+1\n学生甲\n");
  output("exercise tree --roster roster.txt --format xlsx --lang zh -o class");
  const Json sheets = json("mark class/keys class/sheets")["sheets"];
  ASSERT_EQ(sheets.size(), 4);
  for (size_t i = 0; i < 4; ++i) EXPECT_EQ(sheets[i]["percent"], i < 2 ? 100 : 0);
  output("mark class/keys -o marks.csv");
  EXPECT_THAT(folder.read("marks.csv"), StartsWith("\ufefffile,student,"));
  EXPECT_THAT(folder.read("marks.csv"), HasSubstr(",'=1+1,tree,"));
}

TEST_F(CourseCommands, EachStudentGetsASheetBackAndTheRosterShowsWhoIsMissing) {
  folder.write("roster.txt", "Student A\n../B\nStudent C\n");
  output("exercise mlp --roster roster.txt --format xlsx -o class");
  shell("mkdir in && cp class/keys/Student*A* in/a.xlsx && cp class/sheets/*B* in/b.xlsx");
  const Json report =
      json("mark in --roster roster.txt --return in/back --format txt,pdf -o marks.csv");
  EXPECT_EQ(report["missing"], Json::array({"Student C"}));
  EXPECT_THAT(folder.read("marks.csv"), HasSubstr("Student C,,,,,,,,,,,,,not handed in"));
  EXPECT_EQ(report["summary"][0]["mean_percent"], 50);
  EXPECT_EQ(report["summary"][0]["steps"][0]["students"], 1);
  EXPECT_THAT(folder.read("in/back/Student A.mlp.marked.txt"), HasSubstr("(100.0%)"));
  EXPECT_THAT(folder.read("in/back/_.._B.mlp.marked.txt"), HasSubstr("left empty"));
  EXPECT_THAT(folder.read("in/back/_.._B.mlp.marked.pdf"), StartsWith("%PDF"));
  EXPECT_EQ(json("mark in")["sheets"].size(), 2);
}

TEST_F(CourseCommands, TheGlossaryIsInBothLanguages) {
  EXPECT_THAT(output("lesson --glossary"), HasSubstr("chain rule"));
  EXPECT_THAT(output("lesson --glossary --lang zh"), HasSubstr("链式法则"));
}

TEST_F(CourseCommands, AFileThatCannotBeMarkedSparesTheRest) {
  output("exercise mlp -o good.xlsx");
  output("lesson mlp -o lesson.xlsx");
  folder.write("cut.xlsx", folder.read("good.xlsx").substr(0, 2000));
  const Outcome outcome = run("mark cut.xlsx lesson.xlsx good.key.xlsx");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("2 of the 3 files"));
  EXPECT_THAT(outcome.out, HasSubstr("not from 'workings exercise'"));
  EXPECT_THAT(outcome.out, HasSubstr(",100,0,0,0,"));
}

// These stand for homework that is out with students: add to them, but never change one.
TEST_F(CourseCommands, ArchivedExercisesAndWorkbooksStillOpen) {
  const std::string archive = source_path("tests/course/archive/v1/");
  EXPECT_THAT(output("exercise " + archive + "exercise.json"), HasSubstr("look-up table"));
  const Json marks = json("mark " + archive + "handed-in.xlsx")["sheets"][0];
  EXPECT_EQ(marks["wrong"], 1);
  EXPECT_EQ(marks["empty"], 0);
  EXPECT_GT(marks["followed"], 0);
  EXPECT_EQ(marks["first_wrong"], "z₁[1]");
  // Here a gate's choice was answered in words.
  EXPECT_EQ(json("mark " + archive + "handed-in-moe.xlsx")["sheets"][0]["percent"], 100);
}

}  // namespace
}  // namespace workings
